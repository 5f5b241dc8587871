package dev.kermes.protocol.rdb;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.Words;
import dev.kermes.protocol.resp.ByteQueue;

/**
 * Makes what {@link LzfDecoder} reads. It compares and copies whole words, and takes no match shorter than five bytes,
 * since those save next to nothing and each costs time here and in every load.
 */
final class LzfEncoder {
    private static final int STEP = 16 << 10;
    private static final int HASH_BITS = 11;

    /** Shifts out of a word what lies beyond the shortest match. */
    private static final int MATCH_SHIFT = Long.SIZE - 5 * Byte.SIZE;

    /** By the hash of five bytes: those, and the low bits of the index where they were last seen. Any value is harmless. */
    private long[] seen = {};

    private byte[] step = {};

    /** Pieces of LZF can be joined, so any length needs the same room. */
    void compress(Slice text, ByteQueue out) {
        int places = 2 * Integer.highestOneBit(Math.min(text.length(), 1 << (HASH_BITS - 1)));
        if (seen.length < places) { // A whole table would cost a short DUMP more than all its other work.
            seen = new long[places];
        }
        int end = text.offset() + text.length();
        for (int at = text.offset(); at < end; ) {
            int length = end - at < 2 * STEP ? end - at : STEP;
            int room = length + length / LzfDecoder.LONGEST_LITERAL + 32;
            if (step.length < room) {
                step = new byte[room + room / 4];
            }
            out.add(step, 0, compress(text.array(), at, at + length, step));
            at += length;
        }
    }

    private int compress(byte[] in, int start, int end, byte[] out) {
        long[] seen = this.seen;
        int written = 0;
        int literal = start;
        int at = start;
        while (at <= end - Long.BYTES) {
            long word = Words.get(in, at);
            long key = word << MATCH_SHIFT;
            int slot = (int) ((key * 0x9e3779b97f4a7c15L) >>> (Long.SIZE - HASH_BITS)) & (seen.length - 1);
            long last = seen[slot];
            seen[slot] = key | (at & 0xffff);
            if ((last ^ key) >>> MATCH_SHIFT != 0) {
                at += 1 + ((at - literal) >> 4); // The longer nothing has matched, the less is tried.
                continue;
            }
            int match = at - 1 - ((at - 1 - (int) last) & (LzfDecoder.REACH - 1));
            long difference = match < start ? -1 : word ^ Words.get(in, match);
            if (difference << MATCH_SHIFT != 0) {
                at++;
                continue;
            }
            int length = difference != 0
                    ? Long.numberOfTrailingZeros(difference) >>> 3
                    : matchLength(in, match, at, Math.min(end - at, LzfDecoder.LONGEST_MATCH));
            if (at - literal > Long.BYTES) {
                written = putLiteral(in, literal, at, out, written);
            } else if (at > literal) {
                out[written] = (byte) (at - literal - 1);
                Words.put(out, written + 1, Words.get(in, literal));
                written += 1 + at - literal;
            }
            written = putMatch(length, at - match - 1, out, written);
            at += length;
            literal = at;
        }
        return literal < end ? putLiteral(in, literal, end, out, written) : written;
    }

    /** The first word is known to be equal. */
    private static int matchLength(byte[] in, int match, int at, int most) {
        if (most >= 2 * Long.BYTES) {
            long difference = Words.get(in, match + Long.BYTES) ^ Words.get(in, at + Long.BYTES);
            if (difference != 0) {
                return Long.BYTES + (Long.numberOfTrailingZeros(difference) >>> 3);
            }
        }
        int length = Math.min(most, 2 * Long.BYTES) & -Long.BYTES;
        while (length < most) {
            int from = Math.min(length, most - Long.BYTES);
            long difference = Words.get(in, match + from) ^ Words.get(in, at + from);
            if (difference != 0) {
                return from + (Long.numberOfTrailingZeros(difference) >>> 3);
            }
            length = from + Long.BYTES;
        }
        return length;
    }

    private static int putLiteral(byte[] in, int start, int end, byte[] out, int written) {
        int at = start;
        int to = written;
        while (true) {
            int length = Math.min(end - at, LzfDecoder.LONGEST_LITERAL);
            out[to] = (byte) (length - 1);
            Words.copy(in, at, out, to + 1, length);
            to += 1 + length;
            at += length;
            if (at == end) {
                return to;
            }
        }
    }

    private static int putMatch(int length, int back, byte[] out, int at) {
        int beyond = length - 2 - LzfDecoder.MORE;
        int low = back & 0xff;
        Words.put(
                out,
                at,
                back >> 8
                        | (beyond < 0 ? (length - 2) << 5 | low << 8 : LzfDecoder.MORE << 5 | beyond << 8 | low << 16));
        return at + (beyond < 0 ? 2 : 3);
    }
}
