package dev.kermes.protocol.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.protocol.tls.Credentials.Passphrase;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.spec.PKCS8EncodedKeySpec;
import javax.crypto.BadPaddingException;

/** Reads a private key in PKCS #8 or OpenSSL's traditional form, encrypted or not. */
final class PrivateKeys {
    private static final String WRONG_PASSPHRASE = "it is encrypted, and the password does not open it";

    private PrivateKeys() {}

    static PrivateKey read(Path file, PublicKey pair, Passphrase passphrase)
            throws GeneralSecurityException, IOException {
        Pem block = Pem.read(file).stream()
                .filter(each -> each.label().matches("(RSA |EC |ENCRYPTED )?PRIVATE KEY"))
                .findFirst()
                .orElseThrow(() -> new KeyException("it must be PEM"));
        byte[] key = isEncrypted(block) ? decrypt(block, passphrase.get().getBytes(ISO_8859_1)) : block.bytes();
        boolean traditional = block.label().matches("(RSA|EC) .*");
        return KeyFactory.getInstance(pair.getAlgorithm())
                .generatePrivate(new PKCS8EncodedKeySpec(traditional ? toPkcs8(key, pair) : key));
    }

    private static boolean isEncrypted(Pem block) {
        return block.label().startsWith("ENCRYPTED")
                || !block.header("DEK-Info").isEmpty();
    }

    private static byte[] decrypt(Pem block, byte[] passphrase) throws GeneralSecurityException, IOException {
        byte[] key;
        try {
            key = block.label().startsWith("ENCRYPTED")
                    ? KeyEncryption.openPkcs8(block.bytes(), passphrase)
                    : KeyEncryption.openTraditional(block.bytes(), block.header("DEK-Info"), passphrase);
        } catch (BadPaddingException e) {
            throw new KeyException(WRONG_PASSPHRASE);
        }
        try {
            // One wrong passphrase in 256 leaves a padding that looks right. Every form of key starts with a version.
            if (Der.row(key).item(0).item(0).tag == Der.INTEGER) {
                return key;
            }
        } catch (IllegalArgumentException noise) {
            // As below.
        }
        throw new KeyException(WRONG_PASSPHRASE);
    }

    /**
     * Java reads only PKCS #8, which is the traditional form behind a version and an algorithm. The algorithm is also
     * the first item of the public key's encoding.
     */
    private static byte[] toPkcs8(byte[] key, PublicKey pair) {
        return new Der(
                        Der.SEQUENCE,
                        new Der(Der.INTEGER, new byte[] {0}).encoded(),
                        Der.row(pair.getEncoded()).item(0).item(0).encoded(),
                        new Der(Der.OCTET_STRING, key).encoded())
                .encoded();
    }
}
