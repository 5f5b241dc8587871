package dev.kermes.server.value;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Slice;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/**
 * The 20 bytes of SHA-1 of DEBUG DIGEST, mixed as Redis mixes them. Things in no order are folded in with XOR, and things
 * in order are hashed again after each. Plain elements and chunks count as ordered, and fields and scores do not.
 */
public final class DigestBuilder implements Elements {
    private static final Slice FIELD_EXPIRES = Slice.of("!!hexpire!!");

    private final MessageDigest sha1;
    private byte[] bytes = new byte[20];

    private DigestBuilder(MessageDigest sha1) {
        this.sha1 = sha1;
    }

    public static DigestBuilder empty() {
        try {
            return new DigestBuilder(MessageDigest.getInstance("SHA-1"));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-1", e);
        }
    }

    /** Another empty one, at less cost. */
    public DigestBuilder fresh() {
        return new DigestBuilder(sha1);
    }

    /** Adds something whose place among the others does not matter. */
    public DigestBuilder with(Slice data) {
        sha1.update(data.array(), data.offset(), data.length());
        byte[] hash = sha1.digest();
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] ^= hash[i];
        }
        return this;
    }

    public void with(DigestBuilder other) {
        with(Slice.of(other.bytes));
    }

    /** Adds something in its order. */
    public DigestBuilder then(Slice data) {
        with(data);
        bytes = sha1.digest(bytes);
        return this;
    }

    public void then(int number) {
        then(Slice.of(ByteBuffer.allocate(4).putInt(number).array()));
    }

    public String hex() {
        return HexFormat.of().formatHex(bytes);
    }

    @Override
    public void element(Slice element) {
        then(element);
    }

    @Override
    public void field(Slice field, Slice value) {
        with(fresh().then(field).then(value));
    }

    @Override
    public void expiringField(Slice field, Slice value, long deadlineMs) {
        with(fresh().then(field).then(value).with(FIELD_EXPIRES));
    }

    @Override
    public void scored(Slice member, double score) {
        field(member, Slice.of(Doubles.shortest(score)));
    }

    /** Redis's modules may give all their values one digest, which would hide a difference. */
    @Override
    public void moduleChunk(long cursor, Slice chunk) {
        then(chunk);
    }
}
