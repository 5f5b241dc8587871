package dev.kermes.protocol.rdb;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.ByteQueue;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Writes a string in pieces, so that it need not fit the heap. {@link LongString} reads one in that way. */
public final class LongStringWriter {
    private static final int PIECE_BYTES = 64 << 10;

    /** The compressed length comes first, so a string that compresses to more than this is compressed twice. */
    private static final int KEPT_BYTES = 1 << 20;

    private final RdbWriter writer;
    private final ByteQueue out;
    private final boolean compression;
    private final Compressor compressor = new Compressor();
    private final byte[] piece = new byte[2 * PIECE_BYTES];
    private long compressedBytes;

    private LongStringWriter(RdbWriter writer, ByteQueue out, boolean compression) {
        this.writer = writer;
        this.out = out;
        this.compression = compression;
    }

    /** Takes all of the buffer up to its limit. {@code out} is the writer's queue. */
    public static void write(ByteBuffer text, RdbWriter writer, ByteQueue out, boolean compression) {
        new LongStringWriter(writer, out, compression).write(text);
    }

    private void write(ByteBuffer text) {
        int length = text.limit();
        ByteQueue kept = new ByteQueue();
        if (compression) {
            forEachPiece(text, bytes -> measure(bytes, kept));
        }
        // A slight gain is not worth the second pass.
        if (!compression || compressedBytes > length - length / 16) {
            writer.count(length);
            out.add(text, 0, length);
            return;
        }
        writer.raw(Slice.of(new byte[] {(byte) Rdb.LZF}));
        writer.count(compressedBytes);
        writer.count(length);
        if (compressedBytes <= KEPT_BYTES) {
            kept.moveTo(out);
        } else {
            // The compressor remembers what it has seen, so only a new one is sure to give the same bytes again.
            Compressor again = new Compressor();
            forEachPiece(text, bytes -> again.compress(bytes, out));
        }
    }

    private void measure(Slice bytes, ByteQueue kept) {
        long before = kept.size();
        compressor.compress(bytes, kept);
        compressedBytes += kept.size() - before;
        if (compressedBytes > KEPT_BYTES) {
            kept.truncate(0);
        }
    }

    /** The last piece takes the remainder, since the compressor needs a few bytes at least. */
    private void forEachPiece(ByteBuffer text, Consumer<Slice> action) {
        Slice view = new Slice();
        for (int at = 0; at < text.limit(); at += view.length()) {
            int left = text.limit() - at;
            int length = left < piece.length ? left : PIECE_BYTES;
            text.get(at, piece, 0, length);
            action.accept(view.set(piece, 0, length));
        }
    }
}
