package dev.kermes.protocol.rdb;

import com.ning.compress.BufferRecycler;
import com.ning.compress.lzf.impl.VanillaChunkEncoder;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.ByteQueue;

/** Makes raw LZF, without the framing that the library's public methods add. */
final class Compressor extends VanillaChunkEncoder {
    private static final int STEP = 16 << 10;

    /** Room for two steps that do not compress: LZF adds a byte to every 32. */
    private final byte[] step = new byte[2 * STEP + 2 * STEP / 32 + 16];

    Compressor() {
        super(STEP, new BufferRecycler(), true);
    }

    /** Pieces of LZF can be joined, so any length needs the same room. {@code text} has four bytes or more. */
    void compress(Slice text, ByteQueue out) {
        int end = text.offset() + text.length();
        for (int at = text.offset(); at < end; ) {
            int stop = end - at < 2 * STEP ? end : at + STEP;
            out.add(step, 0, tryCompress(text.array(), at, stop, step, 0));
            at = stop;
        }
    }
}
