package dev.kermes.protocol.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKey;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** Reads certificates and keys from PEM files, which may hold both, and other text too. */
final class Pem {
    private static final Pattern CERTIFICATE = Pattern.compile("-----BEGIN CERTIFICATE-----([^-]*)-----END");
    private static final Pattern KEY =
            Pattern.compile("-----BEGIN (RSA |EC |ENCRYPTED )?PRIVATE KEY-----([^-]*)-----END");

    private static final byte SEQUENCE = 0x30;
    private static final byte OCTET_STRING = 0x04;

    private static final byte[] VERSION_0 = {0x02, 1, 0};

    private Pem() {}

    static List<Certificate> certificates(byte[] file) throws GeneralSecurityException {
        List<Certificate> certificates = new ArrayList<>();
        for (Matcher block = CERTIFICATE.matcher(new String(file, ISO_8859_1)); block.find(); ) {
            certificates.add(CertificateFactory.getInstance("X.509")
                    .generateCertificate(
                            new ByteArrayInputStream(Base64.getMimeDecoder().decode(block.group(1)))));
        }
        return certificates;
    }

    static PrivateKey privateKey(byte[] file, PublicKey pair, String password)
            throws GeneralSecurityException, IOException {
        Matcher block = KEY.matcher(new String(file, ISO_8859_1));
        if (!block.find()) {
            throw new KeyException("it must be PEM, and if encrypted, PKCS #8 (see openssl pkcs8 -topk8)");
        }
        byte[] key = Base64.getMimeDecoder().decode(block.group(2));
        String form = block.group(1);
        return KeyFactory.getInstance(pair.getAlgorithm())
                .generatePrivate(
                        "ENCRYPTED ".equals(form)
                                ? decrypt(key, password)
                                : new PKCS8EncodedKeySpec(form == null ? key : toPkcs8(key, pair)));
    }

    private static PKCS8EncodedKeySpec decrypt(byte[] key, String password)
            throws GeneralSecurityException, IOException {
        EncryptedPrivateKeyInfo info = new EncryptedPrivateKeyInfo(key);
        // Java 17 names PBES2's actual scheme only in its parameters.
        String scheme =
                info.getAlgName().equals("PBES2") ? info.getAlgParameters().toString() : info.getAlgName();
        Cipher cipher = Cipher.getInstance(scheme);
        SecretKey secret = SecretKeyFactory.getInstance(scheme).generateSecret(new PBEKeySpec(password.toCharArray()));
        cipher.init(Cipher.DECRYPT_MODE, secret, info.getAlgParameters());
        try {
            return info.getKeySpec(cipher);
        } catch (InvalidKeySpecException e) {
            throw new KeyException("it is encrypted, and the password does not open it");
        }
    }

    /**
     * Java reads only PKCS #8, which is OpenSSL's older form behind a version and an algorithm. The algorithm is also
     * the first item of the public key's encoding.
     */
    private static byte[] toPkcs8(byte[] key, PublicKey pair) {
        byte[] info = pair.getEncoded();
        int algorithm = 2 + (info[1] < 0 ? info[1] & 0x7f : 0);
        int algorithmLength = 2 + info[algorithm + 1];
        return der(
                SEQUENCE,
                VERSION_0,
                Arrays.copyOfRange(info, algorithm, algorithm + algorithmLength),
                der(OCTET_STRING, key));
    }

    /** A length from 128 on is preceded by the count of its bytes. */
    private static byte[] der(byte tag, byte[]... parts) {
        int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
        ByteArrayOutputStream item = new ByteArrayOutputStream();
        item.write(tag);
        if (length > 0xff) {
            item.write(0x82);
            item.write(length >> 8);
        } else if (length > 0x7f) {
            item.write(0x81);
        }
        item.write(length);
        Arrays.stream(parts).forEach(item::writeBytes);
        return item.toByteArray();
    }
}
