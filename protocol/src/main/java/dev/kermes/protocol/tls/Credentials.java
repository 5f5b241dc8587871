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
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Turns PEM files into what Java's TLS wants, for either end of a connection. */
public final class Credentials {
    private static final char[] NO_PASSWORD = {};

    private Credentials() {}

    /** The certificate's file may go on with its chain. The password is for an encrypted key. */
    public static KeyManager[] identity(Path certificateFile, Path keyFile, String password)
            throws GeneralSecurityException, IOException {
        List<Certificate> chain = certificates(certificateFile);
        PublicKey pair = chain.get(0).getPublicKey();
        PrivateKey key;
        try {
            key = Pem.privateKey(Files.readAllBytes(keyFile), pair, password);
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new KeyException(
                    "'" + keyFile + "' holds no usable " + pair.getAlgorithm() + " key: " + e.getMessage());
        }
        if (!belongTogether(key, pair)) {
            throw new KeyException("the key in '" + keyFile + "' is not that of '" + certificateFile + "'");
        }
        KeyStore store = emptyStore();
        store.setKeyEntry("own", key, NO_PASSWORD, chain.toArray(new Certificate[0]));
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, NO_PASSWORD);
        return factory.getKeyManagers();
    }

    /** Trusts the certificates in a file and in a folder's files, and no others. */
    public static TrustManager[] authorities(@Nullable Path file, @Nullable Path folder)
            throws GeneralSecurityException, IOException {
        List<Certificate> trusted = new ArrayList<>(file == null ? List.of() : certificates(file));
        if (folder != null) {
            try (Stream<Path> files = Files.list(folder)) {
                for (Path each : files.filter(Files::isRegularFile)
                        .filter(Files::isReadable)
                        .toList()) {
                    trusted.addAll(Pem.certificates(Files.readAllBytes(each)));
                }
            }
            if (trusted.isEmpty()) {
                throw new CertificateException("'" + folder + "' holds no PEM certificate");
            }
        }
        KeyStore store = emptyStore();
        for (Certificate certificate : trusted) {
            store.setCertificateEntry("authority" + store.size(), certificate);
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return factory.getTrustManagers();
    }

    private static List<Certificate> certificates(Path file) throws GeneralSecurityException, IOException {
        List<Certificate> certificates = Pem.certificates(Files.readAllBytes(file));
        if (certificates.isEmpty()) {
            throw new CertificateException("'" + file + "' holds no PEM certificate");
        }
        return certificates;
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

    /** The store never leaves memory, and PKCS12 would spend a long time on encrypting the key. */
    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }
}
