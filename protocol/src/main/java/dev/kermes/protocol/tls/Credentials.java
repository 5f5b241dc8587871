package dev.kermes.protocol.tls;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** Turns PEM files into what Java's TLS wants, for either end of a connection. */
public final class Credentials {
    /** Is asked only if a key is encrypted. Each char of its answer stands for one byte. */
    public interface Passphrase {
        String get() throws IOException;
    }

    private static final char[] NO_PASSWORD = {};

    /** The links that OpenSSL looks for, and the files that such links are made for. */
    private static final Pattern AUTHORITY_NAME = Pattern.compile("(?i)[0-9a-f]{8}\\.\\d+|[^.].*\\.(pem|crt|cert?)");

    private Credentials() {}

    public static KeyManager[] identity(
            Path certificateFile, Path keyFile, String passphrase, X509TrustManager... authorities)
            throws GeneralSecurityException, IOException {
        return identity(certificateFile, keyFile, () -> passphrase, authorities);
    }

    /** The certificate's file may go on with its chain. Intermediates that it lacks are taken from the authorities. */
    public static KeyManager[] identity(
            Path certificateFile, Path keyFile, Passphrase passphrase, X509TrustManager... authorities)
            throws GeneralSecurityException, IOException {
        List<X509Certificate> chain = new ArrayList<>();
        certificates(certificateFile).forEach(each -> chain.add(each.certificate()));
        for (X509TrustManager each : authorities) {
            complete(chain, each.getAcceptedIssuers());
        }
        PublicKey pair = chain.get(0).getPublicKey();
        PrivateKey key;
        try {
            key = PrivateKeys.read(keyFile, pair, passphrase);
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new KeyException(
                    "'" + keyFile + "' holds no usable " + pair.getAlgorithm() + " key: " + e.getMessage());
        }
        if (!belongTogether(key, pair)) {
            throw new KeyException("the key in '" + keyFile + "' is not that of '" + certificateFile + "'");
        }
        KeyStore store = emptyStore();
        store.setKeyEntry("own", key, NO_PASSWORD, chain.toArray(new X509Certificate[0]));
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, NO_PASSWORD);
        return factory.getKeyManagers();
    }

    /** Trusts the certificates in a file and in a folder's files, each while it is valid, and no others. */
    public static X509TrustManager[] authorities(@Nullable Path file, @Nullable Path folder)
            throws GeneralSecurityException, IOException {
        List<StoredCertificate> trusted = new ArrayList<>(file == null ? List.of() : certificates(file));
        if (folder != null) {
            try (Stream<Path> files = Files.list(folder)) {
                for (Path each : files.filter(Credentials::counts).toList()) {
                    trusted.addAll(StoredCertificate.read(each));
                }
            }
            if (trusted.isEmpty()) {
                throw new CertificateException("'" + folder + "' holds no PEM certificate in a file named *.pem,"
                        + " *.crt, *.cer or *.cert, or as by openssl rehash");
            }
        }
        return trusting(trusted);
    }

    /** Trusts the JVM's authorities, each while it is valid. */
    public static X509TrustManager[] systemAuthorities() throws GeneralSecurityException {
        return trusting(Arrays.stream(Authorities.validator(null).getAcceptedIssuers())
                .map(StoredCertificate::new)
                .toList());
    }

    /** The store never leaves memory, and PKCS12 would spend a long time on encrypting the key. */
    static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }

    private static X509TrustManager[] trusting(List<StoredCertificate> trusted) {
        return new X509TrustManager[] {new Authorities(trusted, InstantSource.system())};
    }

    private static boolean counts(Path file) {
        return AUTHORITY_NAME.matcher(file.getFileName().toString()).matches()
                && Files.isRegularFile(file)
                && Files.isReadable(file);
    }

    private static List<StoredCertificate> certificates(Path file) throws GeneralSecurityException, IOException {
        List<StoredCertificate> certificates = StoredCertificate.read(file);
        if (certificates.isEmpty()) {
            throw new CertificateException("'" + file + "' holds no PEM certificate");
        }
        return certificates;
    }

    /** Stops below the root, which the other end must have anyway. Of twins, it takes the one that lasts longest. */
    private static void complete(List<X509Certificate> chain, X509Certificate[] known) {
        X509Certificate last = chain.get(chain.size() - 1);
        Instant now = Instant.now();
        List<X509Certificate> issuers = Arrays.stream(known)
                .filter(each -> StoredCertificate.isValidAt(each, now) && StoredCertificate.hasIssued(each, last))
                .sorted(Comparator.comparing(X509Certificate::getNotAfter).reversed())
                .toList();
        if (!issuers.isEmpty()
                && !StoredCertificate.isRoot(last)
                && issuers.stream().noneMatch(each -> StoredCertificate.isRoot(each) || chain.contains(each))) {
            chain.add(issuers.get(0));
            complete(chain, known);
        }
    }

    /** Java would find out only at a handshake, and then tell nobody but the other end. */
    private static boolean belongTogether(PrivateKey key, PublicKey pair) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(
                switch (pair.getAlgorithm()) {
                    case "EdDSA" -> "EdDSA";
                    case "EC" -> "SHA256withECDSA";
                    case "DSA" -> "SHA256withDSA";
                    default -> "SHA256withRSA";
                });
        signature.initSign(key);
        signature.update(pair.getEncoded());
        byte[] signed = signature.sign();
        signature.initVerify(pair);
        signature.update(pair.getEncoded());
        try {
            return signature.verify(signed);
        } catch (SignatureException ofAnotherLength) {
            return false;
        }
    }
}
