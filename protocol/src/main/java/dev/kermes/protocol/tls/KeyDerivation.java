package dev.kermes.protocol.tls;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.MessageDigest;
import java.util.Arrays;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The functions that make a cipher's key of a passphrase, which may be any bytes. */
final class KeyDerivation {
    /** OpenSSL reads no key that takes more either. */
    private static final long SCRYPT_BYTES = 32 << 20;

    private static final int SALSA_WORDS = 16;

    /** The words that each quarter round of Salsa20 mixes: four columns, and then four rows. */
    private static final int[][] QUARTERS = {
        {0, 4, 8, 12}, {5, 9, 13, 1}, {10, 14, 2, 6}, {15, 3, 7, 11},
        {0, 1, 2, 3}, {5, 6, 7, 4}, {10, 11, 8, 9}, {15, 12, 13, 14}
    };

    private KeyDerivation() {}

    /** OpenSSL's EVP_BytesToKey, with MD5 and one round. */
    static byte[] traditional(byte[] passphrase, byte[] salt, int length) throws GeneralSecurityException {
        MessageDigest md5 = MessageDigest.getInstance("MD5");
        ByteBuffer key = ByteBuffer.allocate(length);
        for (byte[] block = {}; key.hasRemaining(); ) {
            md5.update(block);
            md5.update(passphrase);
            block = md5.digest(salt);
            key.put(block, 0, Math.min(block.length, key.remaining()));
        }
        return key.array();
    }

    /** RFC 8018, section 5.2. */
    static byte[] pbkdf2(String algorithm, byte[] passphrase, byte[] salt, int rounds, int length)
            throws GeneralSecurityException {
        Mac mac = Mac.getInstance(algorithm);
        // Java takes no empty key, and HMAC pads every key with zeros.
        mac.init(new SecretKeySpec(passphrase.length == 0 ? new byte[1] : passphrase, algorithm));
        byte[] key = new byte[length];
        for (int at = 0, number = 1; at < length; at += mac.getMacLength(), number++) {
            byte[] link = ByteBuffer.allocate(salt.length + 4)
                    .put(salt)
                    .putInt(number)
                    .array();
            for (int round = 0; round < rounds; round++) {
                link = mac.doFinal(link);
                for (int i = 0; i < Math.min(link.length, length - at); i++) {
                    key[at + i] ^= link[i];
                }
            }
        }
        return key;
    }

    /** RFC 7914, where the three numbers are N, r and p. */
    static byte[] scrypt(byte[] passphrase, byte[] salt, int cost, int blockSize, int lanes, int length)
            throws GeneralSecurityException {
        if ((long) cost + lanes > SCRYPT_BYTES / 128 / blockSize) {
            throw new KeyException("its scrypt would take more than " + (SCRYPT_BYTES >> 20) + " MiB");
        }
        byte[] state = pbkdf2("HmacSHA256", passphrase, salt, 1, 128 * blockSize * lanes);
        IntBuffer words = ByteBuffer.wrap(state).order(LITTLE_ENDIAN).asIntBuffer();
        int size = 2 * blockSize * SALSA_WORDS;
        int[][] table = new int[cost][];
        for (int lane = 0; lane < lanes; lane++) {
            int[] block = new int[size];
            words.get(lane * size, block);
            for (int i = 0; i < cost; i++) {
                table[i] = block;
                block = blockMix(block);
            }
            for (int i = 0; i < cost; i++) {
                int[] earlier = table[block[size - SALSA_WORDS] & (cost - 1)];
                for (int k = 0; k < size; k++) {
                    block[k] ^= earlier[k];
                }
                block = blockMix(block);
            }
            words.put(lane * size, block);
        }
        return pbkdf2("HmacSHA256", passphrase, state, 1, length);
    }

    /** The results for the even parts fill the first half, and those for the odd ones the second. */
    private static int[] blockMix(int[] block) {
        int[] mixed = new int[block.length];
        int[] carry = Arrays.copyOfRange(block, block.length - SALSA_WORDS, block.length);
        for (int part = 0; part < block.length / SALSA_WORDS; part++) {
            for (int k = 0; k < SALSA_WORDS; k++) {
                carry[k] ^= block[part * SALSA_WORDS + k];
            }
            salsa8(carry);
            System.arraycopy(carry, 0, mixed, part / 2 * SALSA_WORDS + part % 2 * block.length / 2, SALSA_WORDS);
        }
        return mixed;
    }

    private static void salsa8(int[] words) {
        int[] x = words.clone();
        for (int round = 0; round < 8; round += 2) {
            for (int[] at : QUARTERS) {
                x[at[1]] ^= Integer.rotateLeft(x[at[0]] + x[at[3]], 7);
                x[at[2]] ^= Integer.rotateLeft(x[at[1]] + x[at[0]], 9);
                x[at[3]] ^= Integer.rotateLeft(x[at[2]] + x[at[1]], 13);
                x[at[0]] ^= Integer.rotateLeft(x[at[3]] + x[at[2]], 18);
            }
        }
        for (int k = 0; k < SALSA_WORDS; k++) {
            words[k] += x[k];
        }
    }
}
