package dev.kermes.server.acl;

import dev.kermes.protocol.Slice;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A user's passwords, of which only the SHA-256 is kept. */
final class Passwords {
    private final Set<String> hashes = new LinkedHashSet<>();
    private boolean anyWillDo;

    static String hash(Slice password) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(password.array(), password.offset(), password.length());
            return HexFormat.of().formatHex(digest.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }

    Passwords copy() {
        Passwords copy = new Passwords();
        copy.hashes.addAll(hashes);
        copy.anyWillDo = anyWillDo;
        return copy;
    }

    void reset(boolean anyWillDo) {
        hashes.clear();
        this.anyWillDo = anyWillDo;
    }

    /** Takes {@code >password}, {@code <password}, {@code #hash} or {@code !hash}. */
    void apply(String rule) {
        char sign = rule.charAt(0);
        String hash = sign == '>' || sign == '<' ? hash(Slice.of(rule.substring(1))) : rule.substring(1);
        if (!hash.matches("[0-9a-f]{64}")) {
            throw new BadRule(
                    "The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters");
        }
        if (sign == '>' || sign == '#') {
            hashes.add(hash);
            anyWillDo = false;
        } else if (!hashes.remove(hash)) {
            throw new BadRule("The password you are trying to remove from the user does not exist");
        }
    }

    boolean anyWillDo() {
        return anyWillDo;
    }

    List<String> hashes() {
        return List.copyOf(hashes);
    }

    /** Takes the same time however much of the hash is right, and whichever one it is. */
    boolean accept(String hash) {
        byte[] given = Slice.of(hash).toBytes();
        boolean found = anyWillDo;
        for (String known : hashes) {
            found |= MessageDigest.isEqual(given, Slice.of(known).toBytes());
        }
        return found;
    }
}
