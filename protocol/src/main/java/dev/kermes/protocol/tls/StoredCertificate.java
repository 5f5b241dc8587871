package dev.kermes.protocol.tls;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * A certificate as a file has it. A TRUSTED CERTIFICATE block adds the uses that it is trusted and rejected for.
 *
 * @param trusted empty for any use
 */
record StoredCertificate(X509Certificate certificate, List<String> trusted, List<String> rejected) {
    static final String FOR_SERVERS = "1.3.6.1.5.5.7.3.1";
    static final String FOR_CLIENTS = "1.3.6.1.5.5.7.3.2";

    private static final String ANY_USE = "2.5.29.37.0";
    private static final int REJECTED_TAG = 0xa0;

    StoredCertificate(X509Certificate certificate) {
        this(certificate, List.of(), List.of());
    }

    static List<StoredCertificate> read(Path file) throws CertificateException, IOException {
        List<StoredCertificate> all = new ArrayList<>();
        try {
            for (Pem block : Pem.read(file)) {
                if (block.label().matches("(X509 |TRUSTED )?CERTIFICATE")) {
                    all.add(parse(Der.row(block.bytes())));
                }
            }
        } catch (CertificateException | IllegalArgumentException e) {
            throw new CertificateException("'" + file + "' holds a damaged certificate: " + e.getMessage());
        }
        return all;
    }

    boolean isBarredFrom(String use) {
        return covers(rejected, use) || (!trusted.isEmpty() && !covers(trusted, use));
    }

    static boolean isValidAt(X509Certificate certificate, Instant time) {
        return !time.isBefore(certificate.getNotBefore().toInstant())
                && !time.isAfter(certificate.getNotAfter().toInstant());
    }

    static boolean isRoot(X509Certificate certificate) {
        return certificate.getSubjectX500Principal().equals(certificate.getIssuerX500Principal());
    }

    static boolean hasIssued(X509Certificate issuer, X509Certificate certificate) {
        if (!issuer.getSubjectX500Principal().equals(certificate.getIssuerX500Principal())) {
            return false;
        }
        try {
            certificate.verify(issuer.getPublicKey());
            return true;
        } catch (GeneralSecurityException withAnotherKey) {
            return false;
        }
    }

    private static StoredCertificate parse(Der block) throws CertificateException {
        X509Certificate certificate = (X509Certificate) CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(block.item(0).encoded()));
        List<Der> settings = block.items().size() > 1 ? block.item(1).items() : List.of();
        return new StoredCertificate(certificate, uses(settings, Der.SEQUENCE), uses(settings, REJECTED_TAG));
    }

    private static List<String> uses(List<Der> settings, int tag) {
        return settings.stream()
                .filter(setting -> setting.tag == tag)
                .flatMap(setting -> setting.items().stream())
                .map(Der::identifier)
                .toList();
    }

    private static boolean covers(List<String> uses, String use) {
        return uses.contains(use) || uses.contains(ANY_USE);
    }
}
