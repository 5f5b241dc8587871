package dev.kermes.raft;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.ByteQueue;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The header of an entry of the log. A batch is the effects of one or more turns, as commands in RESP, and a large one
 * takes several entries.
 *
 * @param term that in which the commands ran
 * @param predecessor the number of the batch on whose result they ran
 * @param number higher than that, and than each fencing token that the commands gave
 * @param batchBytes the length of the whole batch
 * @param offset where in it this entry's bytes belong
 */
record BatchPart(long term, long predecessor, long number, int batchBytes, int offset) {
    static final int HEADER_BYTES = 1 + 3 * Long.BYTES + 2 * Integer.BYTES;
    static final int LARGEST_BODY = 256 << 10;

    private static final byte FORMAT = 1;

    static BatchPart read(ByteBuffer entry) throws IOException {
        if (entry.remaining() < HEADER_BYTES || entry.get() != FORMAT) {
            throw new IOException("it is from a newer version of Kermes");
        }
        return new BatchPart(entry.getLong(), entry.getLong(), entry.getLong(), entry.getInt(), entry.getInt());
    }

    /** Makes the entry, and takes its bytes from the start of the queue. */
    byte[] write(ByteQueue effects) {
        ByteBuffer entry = ByteBuffer.allocate(HEADER_BYTES + Math.min(batchBytes - offset, LARGEST_BODY));
        entry.put(FORMAT).putLong(term).putLong(predecessor).putLong(number);
        entry.putInt(batchBytes).putInt(offset);
        for (Slice piece = new Slice(); entry.hasRemaining(); ) {
            int count = Math.min(effects.peek(piece).length(), entry.remaining());
            entry.put(piece.array(), piece.offset(), count);
            effects.skip(count);
        }
        return entry.array();
    }

    /** The part that must come after this one, if that has so many bytes. */
    BatchPart next(int bodyBytes) {
        return new BatchPart(term, predecessor, number, batchBytes, offset + bodyBytes);
    }
}
