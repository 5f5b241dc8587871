package dev.kermes.server.type.hash;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbWriter;
import dev.kermes.server.value.Elements;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Writes a hash of which some field has a deadline, in the RDB format of Redis 7.4. */
public final class ExpiringHashEncoder implements Elements {
    private final RdbWriter writer;
    private final Consumer<ByteBuffer> longStrings;
    private final long earliestMs;

    /** Writes what comes before the fields. */
    public ExpiringHashEncoder(RdbWriter writer, Consumer<ByteBuffer> longStrings, HashValue hash) {
        this.longStrings = longStrings;
        this.writer = writer;
        earliestMs = hash.earliestMs();
        writer.earliestFieldExpiry(earliestMs);
        writer.count(hash.size());
    }

    @Override
    public void field(Slice field, Slice value) {
        expiringField(field, value, Rdb.NONE);
    }

    @Override
    public void expiringField(Slice field, Slice value, long deadlineMs) {
        writer.fieldExpiry(deadlineMs, earliestMs);
        writer.string(field);
        writer.string(value);
    }

    @Override
    public void longField(Slice field, ByteBuffer value, long deadlineMs) {
        writer.fieldExpiry(deadlineMs == HashValue.NEVER ? Rdb.NONE : deadlineMs, earliestMs);
        writer.string(field);
        longStrings.accept(value);
    }
}
