package dev.kermes.server.scripting;

import dev.kermes.protocol.Slice;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The digest that names a script. */
final class Sha1 {
    private @Nullable MessageDigest digest;

    String hex(Slice bytes) {
        try {
            digest = digest != null ? digest : MessageDigest.getInstance("SHA-1");
        } catch (NoSuchAlgorithmException everyJvmHasIt) {
            throw new IllegalStateException(everyJvmHasIt);
        }
        digest.update(bytes.array(), bytes.offset(), bytes.length());
        return HexFormat.of().formatHex(digest.digest());
    }
}
