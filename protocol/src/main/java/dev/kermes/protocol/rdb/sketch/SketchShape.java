package dev.kermes.protocol.rdb.sketch;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.module.ModuleOutput;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * All of a probabilistic value but its parts, which are arrays of bytes. The value's chunks are the {@link #header}, and
 * then pieces of each part in turn. An offset counts bytes through all parts.
 */
public interface SketchShape {
    long HEADER_CURSOR = 1;

    /** No memory has so many bytes, and a thousand such sizes still add up within a long. */
    long MAX_BYTES = 1L << 52;

    /** The most rows in a table of counters, each of which costs every command a hash. */
    int MAX_DEPTH = 1 << 16;

    /** The length of a part that is one chunk, however long. */
    long ONE_CHUNK = -1;

    Slice header();

    int parts();

    long bytes(int part);

    /**
     * Writes what a file has before a part's string. For the first part that starts with the module's id, and for the
     * number after the last it is what follows all parts.
     */
    void writeBefore(int part, ModuleOutput out);

    /** The cursor of the chunk with the bytes from an offset on. The header's is that of no bytes at offset 0. */
    static long cursorOf(long offset, Slice piece) {
        return HEADER_CURSOR + offset + piece.length();
    }

    /** The reverse of {@link #cursorOf}. */
    static long offsetOf(long cursor, Slice piece) {
        return cursor - cursorOf(0, piece);
    }

    /** Room for the fields of a header. */
    static ByteBuffer fields(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    static ByteBuffer fields(Slice header) {
        return ByteBuffer.wrap(header.array(), header.offset(), header.length())
                .slice()
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    static Slice bytesOf(ByteBuffer fields) {
        return new Slice().set(fields.array(), fields.arrayOffset(), fields.capacity());
    }

    static boolean isBetween(long number, long min, long max) {
        return number >= min && number <= max;
    }
}
