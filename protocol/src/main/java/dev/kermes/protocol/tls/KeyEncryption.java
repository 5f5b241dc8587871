package dev.kermes.protocol.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.interfaces.PBEKey;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Undoes the ways in which OpenSSL encrypts a key. Java 17's own reader of PBES2 (RFC 8018) knows only two of its
 * ciphers and no scrypt, and takes only ASCII passphrases.
 */
final class KeyEncryption {
    private record BlockCipher(String name, String identifier, String algorithm, int keyBytes) {
        byte[] open(byte[] sealed, byte[] key, byte[] iv) throws GeneralSecurityException {
            Cipher cipher = Cipher.getInstance(algorithm + "/CBC/PKCS5Padding");
            cipher.init(Cipher.DECRYPT_MODE, new SecretKeySpec(key, algorithm), new IvParameterSpec(iv));
            return cipher.doFinal(sealed);
        }
    }

    private static final List<BlockCipher> CIPHERS = List.of(
            new BlockCipher("AES-128-CBC", "2.16.840.1.101.3.4.1.2", "AES", 16),
            new BlockCipher("AES-192-CBC", "2.16.840.1.101.3.4.1.22", "AES", 24),
            new BlockCipher("AES-256-CBC", "2.16.840.1.101.3.4.1.42", "AES", 32),
            new BlockCipher("DES-EDE3-CBC", "1.2.840.113549.3.7", "DESede", 24),
            new BlockCipher("DES-CBC", "1.3.14.3.2.7", "DES", 8));

    private static final Map<String, String> MACS = Map.of(
            "1.2.840.113549.2.6", "HmacMD5",
            "1.2.840.113549.2.7", "HmacSHA1",
            "1.2.840.113549.2.8", "HmacSHA224",
            "1.2.840.113549.2.9", "HmacSHA256",
            "1.2.840.113549.2.10", "HmacSHA384",
            "1.2.840.113549.2.11", "HmacSHA512",
            "1.2.840.113549.2.12", "HmacSHA512/224",
            "1.2.840.113549.2.13", "HmacSHA512/256");

    private static final String PBES2 = "1.2.840.113549.1.5.13";
    private static final String PBKDF2 = "1.2.840.113549.1.5.12";
    private static final String SCRYPT = "1.3.6.1.4.1.11591.4.11";

    private KeyEncryption() {}

    static byte[] openPkcs8(byte[] encoded, byte[] passphrase) throws GeneralSecurityException, IOException {
        Der info = Der.row(encoded).item(0);
        Der scheme = info.item(0);
        byte[] sealed = info.item(1).content;
        if (!scheme.item(0).identifier().equals(PBES2)) {
            EncryptedPrivateKeyInfo older = new EncryptedPrivateKeyInfo(encoded);
            if (older.getAlgParameters() == null) {
                throw unknown(older.getAlgName());
            }
            Cipher cipher = Cipher.getInstance(older.getAlgName());
            cipher.init(Cipher.DECRYPT_MODE, new AnyPassphrase(passphrase), older.getAlgParameters());
            return cipher.doFinal(sealed);
        }
        Der encryption = scheme.item(1).item(1);
        BlockCipher cipher = cipher(encryption.item(0).identifier());
        byte[] key = derive(scheme.item(1).item(0), passphrase, cipher.keyBytes);
        return cipher.open(sealed, key, encryption.item(1).content);
    }

    /** {@code info} is the name of a cipher, a comma, and the IV in hex, which also starts with the salt. */
    static byte[] openTraditional(byte[] sealed, String info, byte[] passphrase) throws GeneralSecurityException {
        String[] parts = info.split(",", -1);
        BlockCipher cipher = cipher(parts[0]);
        byte[] iv = HexFormat.of().parseHex(parts[parts.length - 1]);
        return cipher.open(sealed, KeyDerivation.traditional(passphrase, Arrays.copyOf(iv, 8), cipher.keyBytes), iv);
    }

    private static byte[] derive(Der function, byte[] passphrase, int length) throws GeneralSecurityException {
        String identifier = function.item(0).identifier();
        Der settings = function.item(1);
        byte[] salt = settings.item(0).content;
        int cost = settings.item(1).positive();
        if (identifier.equals(SCRYPT)) {
            int blockSize = settings.item(2).positive();
            return KeyDerivation.scrypt(
                    passphrase, salt, cost, blockSize, settings.item(3).positive(), length);
        }
        if (!identifier.equals(PBKDF2)) {
            throw unknown(identifier);
        }
        Der last = settings.item(settings.items().size() - 1);
        String mac = last.tag == Der.SEQUENCE ? MACS.get(last.item(0).identifier()) : "HmacSHA1";
        if (mac == null) {
            throw unknown(last.item(0).identifier());
        }
        return KeyDerivation.pbkdf2(mac, passphrase, salt, cost, length);
    }

    private static BlockCipher cipher(String nameOrIdentifier) throws KeyException {
        return CIPHERS.stream()
                .filter(each ->
                        each.name.equalsIgnoreCase(nameOrIdentifier) || each.identifier.equals(nameOrIdentifier))
                .findAny()
                .orElseThrow(() -> unknown(nameOrIdentifier));
    }

    private static KeyException unknown(String algorithm) {
        return new KeyException(
                "it is encrypted by " + algorithm + ", which Java lacks. Convert it with openssl pkey -aes256");
    }

    /** For the schemes before PBES2. Those of PKCS #5 ask for the bytes, and those of PKCS #12 for the text. */
    @SuppressWarnings("serial") // It is never stored.
    private static final class AnyPassphrase implements PBEKey {
        private final byte[] bytes;

        AnyPassphrase(byte[] bytes) {
            this.bytes = bytes;
        }

        @Override
        public char[] getPassword() {
            return new String(bytes, UTF_8).toCharArray();
        }

        @Override
        public byte[] getEncoded() {
            return bytes.clone();
        }

        @Override
        public byte @Nullable [] getSalt() {
            return null;
        }

        @Override
        public int getIterationCount() {
            return 0;
        }

        @Override
        public String getAlgorithm() {
            return "PBE";
        }

        @Override
        public String getFormat() {
            return "RAW";
        }
    }
}
