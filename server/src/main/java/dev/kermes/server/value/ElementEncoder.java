package dev.kermes.server.value;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.LongStringWriter;
import dev.kermes.protocol.rdb.RdbWriter;
import dev.kermes.protocol.resp.ByteQueue;
import java.nio.ByteBuffer;

/** Writes elements in the plain encodings of an RDB. */
public final class ElementEncoder implements Elements {
    private final ByteQueue out;
    private final boolean compression;
    private final RdbWriter writer;

    public ElementEncoder(ByteQueue out, boolean compression) {
        this.out = out;
        this.compression = compression;
        writer = new RdbWriter(out);
        writer.setCompression(compression);
    }

    public RdbWriter writer() {
        return writer;
    }

    @Override
    public void element(Slice element) {
        writer.string(element);
    }

    @Override
    public void longElement(ByteBuffer element) {
        LongStringWriter.write(element, writer, out, compression);
    }

    @Override
    public void field(Slice field, Slice value) {
        writer.string(field);
        writer.string(value);
    }

    @Override
    public void longField(Slice field, ByteBuffer value, long deadlineMs) {
        writer.string(field);
        longElement(value);
    }

    @Override
    public void scored(Slice member, double score) {
        writer.string(member);
        writer.score(score);
    }
}
