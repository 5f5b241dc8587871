package dev.kermes.protocol.tls;

import static dev.kermes.protocol.tls.StoredCertificate.FOR_CLIENTS;
import static dev.kermes.protocol.tls.StoredCertificate.FOR_SERVERS;
import static dev.kermes.protocol.tls.StoredCertificate.hasIssued;
import static dev.kermes.protocol.tls.StoredCertificate.isRoot;
import static dev.kermes.protocol.tls.StoredCertificate.isValidAt;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * The certificates that are trusted. Java takes such a one for good at any time and for any use, so at each handshake
 * it is shown only those that hold.
 */
final class Authorities implements X509TrustManager {
    private final List<StoredCertificate> stored;
    private final List<X509Certificate> all;
    private final InstantSource clock;

    /** By the certificates that each trusts. They change only when one of those begins or ends. */
    private final Map<List<X509Certificate>, X509TrustManager> validators = new ConcurrentHashMap<>();

    Authorities(List<StoredCertificate> stored, InstantSource clock) {
        this.stored = stored;
        this.clock = clock;
        all = stored.stream().map(StoredCertificate::certificate).distinct().toList();
    }

    /** Java's own checks, for the certificates of a store, or with none for the JVM's. */
    static X509TrustManager validator(@Nullable KeyStore store) throws GeneralSecurityException {
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return (X509TrustManager) factory.getTrustManagers()[0];
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        check(List.of(chain), authType, FOR_CLIENTS);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        check(List.of(chain), authType, FOR_SERVERS);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return all.toArray(new X509Certificate[0]);
    }

    private void check(List<X509Certificate> chain, String authType, String use) throws CertificateException {
        Instant now = clock.instant();
        List<X509Certificate> barred = stored.stream()
                .filter(each -> each.isBarredFrom(use))
                .map(StoredCertificate::certificate)
                .toList();
        List<X509Certificate> anchors = anchors(barred, now);
        try {
            if (anchors.isEmpty()) {
                throw new CertificateException("no authority is trusted");
            }
            X509Certificate[] path =
                    chain.stream().takeWhile(each -> !barred.contains(each)).toArray(X509Certificate[]::new);
            if (path.length == 0) {
                throw new CertificateException("the certificate is marked as not trusted for this use");
            } else if (use.equals(FOR_CLIENTS)) {
                validatorOf(anchors).checkClientTrusted(path, authType);
            } else {
                validatorOf(anchors).checkServerTrusted(path, authType);
            }
        } catch (CertificateException e) {
            String reason = lapse(chain, anchors, barred, now);
            throw reason == null ? e : new CertificateException(reason);
        }
    }

    /** An intermediate falls with its issuer, if that is here too. */
    private List<X509Certificate> anchors(List<X509Certificate> barred, Instant now) {
        List<X509Certificate> anchors = new ArrayList<>(all);
        List<X509Certificate> fallen = all.stream()
                .filter(each -> !isValidAt(each, now) || barred.contains(each))
                .toList();
        while (!fallen.isEmpty()) {
            anchors.removeAll(fallen);
            List<X509Certificate> issuers = fallen;
            fallen = anchors.stream()
                    .filter(each -> !isRoot(each) && isIssuedByAny(issuers, each) && !isIssuedByAny(anchors, each))
                    .toList();
        }
        return anchors;
    }

    private X509TrustManager validatorOf(List<X509Certificate> anchors) throws CertificateException {
        X509TrustManager validator = validators.get(anchors);
        if (validator == null) {
            try {
                KeyStore store = Credentials.emptyStore();
                for (X509Certificate anchor : anchors) {
                    store.setCertificateEntry("authority" + store.size(), anchor);
                }
                validator = validator(store);
            } catch (GeneralSecurityException | IOException e) {
                throw new CertificateException(e);
            }
            validators.put(anchors, validator);
        }
        return validator;
    }

    /** Names the certificate that would have vouched for the chain. Java could only say that it knows of none. */
    private @Nullable String lapse(
            List<X509Certificate> chain, List<X509Certificate> anchors, List<X509Certificate> barred, Instant now) {
        for (X509Certificate each : all) {
            if (!anchors.contains(each)
                    && chain.stream()
                            .anyMatch(shown ->
                                    (shown.equals(each) || hasIssued(each, shown)) && !isIssuedByAny(anchors, shown))) {
                String named = "the trusted certificate '" + each.getSubjectX500Principal() + "' ";
                if (barred.contains(each)) {
                    return named + "is marked as not trusted for this use";
                }
                return isValidAt(each, now)
                        ? named + "has an issuer that is not valid"
                        : named + "is valid only from " + each.getNotBefore().toInstant() + " to "
                                + each.getNotAfter().toInstant();
            }
        }
        return null;
    }

    private static boolean isIssuedByAny(List<X509Certificate> issuers, X509Certificate certificate) {
        return issuers.stream().anyMatch(issuer -> hasIssued(issuer, certificate));
    }
}
