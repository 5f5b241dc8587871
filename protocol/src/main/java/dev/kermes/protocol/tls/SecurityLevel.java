package dev.kermes.protocol.tls;

import java.security.AlgorithmConstraints;
import java.security.AlgorithmParameters;
import java.security.CryptoPrimitive;
import java.security.Key;
import java.security.NoSuchAlgorithmException;
import java.security.interfaces.RSAKey;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What OpenSSL's {@code @SECLEVEL} asks beyond Java's own limits, which no level lowers. */
record SecurityLevel(int level) implements AlgorithmConstraints {
    private static final Pattern WORD = Pattern.compile("@SECLEVEL=([^:,; @]*)");

    static SecurityLevel in(String cipherList) throws NoSuchAlgorithmException {
        int level = 0;
        for (Matcher word = WORD.matcher(cipherList); word.find(); ) {
            if (!word.group(1).matches("[0-3]")) {
                throw new NoSuchAlgorithmException("'" + word.group() + "' is not a level from 0 to 3");
            }
            level = Integer.parseInt(word.group(1));
        }
        return new SecurityLevel(level);
    }

    /** Level 3 wants forward secrecy, and more than the 2,048 bits of Java's finite Diffie-Hellman. */
    boolean bars(String suite) {
        return level == 3 && !suite.contains("_ECDHE_");
    }

    @Override
    public boolean permits(Set<CryptoPrimitive> primitives, String algorithm, @Nullable AlgorithmParameters settings) {
        return level < 2 || !algorithm.startsWith("SHA1with");
    }

    @Override
    public boolean permits(Set<CryptoPrimitive> primitives, Key key) {
        return level < 2 || !(key instanceof RSAKey rsa) || rsa.getModulus().bitLength() >= 1024 * level;
    }

    @Override
    public boolean permits(
            Set<CryptoPrimitive> primitives, String algorithm, Key key, @Nullable AlgorithmParameters settings) {
        return permits(primitives, algorithm, settings) && permits(primitives, key);
    }
}
