package dev.kermes.protocol.rdb.timeseries;

/** The bits of a compressed chunk in a file. An object is the state between two samples; a value is a double's bits. */
/*
 * After Pelkonen and others, "Gorilla", 2015. The first sample stands outside the bits. For each later one come:
 *
 * - The change of the interval between timestamps: from 0 to 6 ones, which choose its width, a zero unless they are 6,
 *   and the signed number.
 * - The XOR with the value before: 0 if there is none; 1 0 and the bits within the last window; or 1 1, the zeros above
 *   a new window (5 bits), its width less one (6 bits), and the bits within it.
 */
public final class Gorilla {
    /** A window is the number of zeros above it, in the second byte, and below it. This one is empty. */
    public static final int FIRST_WINDOW = 32 << 8 | 32;

    private static final int[] WIDTHS = {0, 5, 8, 11, 15, 32, 64};
    private static final int WIDEST = WIDTHS.length - 1;
    private static final int WINDOW_BITS = 5 + 6;

    long timestamp;
    long interval;
    long value;
    int window = FIRST_WINDOW;

    Gorilla(long timestamp, long value) {
        this.timestamp = timestamp;
        this.value = value;
    }

    /** The window in which a writer puts an XOR. */
    public static int windowFor(long xor, int window) {
        int above = Math.min(Long.numberOfLeadingZeros(xor), 31);
        int below = Long.numberOfTrailingZeros(xor);
        boolean suits = above >= window >>> 8
                && below >= (window & 0xff)
                && width(window) < WINDOW_BITS + Long.SIZE - above - below;
        return xor == 0 || suits ? window : above << 8 | below;
    }

    /** The length of a sample. */
    public static int bits(long intervalChange, long xor, int window, int nextWindow) {
        int ones = intervalChange == 0 ? 0 : onesFor(intervalChange);
        return Math.min(ones + 1, WIDEST)
                + WIDTHS[ones]
                + (xor == 0 ? 1 : 2 + (nextWindow == window ? 0 : WINDOW_BITS) + width(nextWindow));
    }

    public static int width(int window) {
        return Long.SIZE - (window >>> 8) - (window & 0xff);
    }

    void write(long nextTimestamp, long nextValue, BitWriter out) {
        long change = nextTimestamp - timestamp - interval;
        int ones = onesFor(change);
        out.write((1 << ones) - 1, Math.min(ones + 1, WIDEST));
        out.write(change, WIDTHS[ones]);
        long xor = nextValue ^ value;
        int nextWindow = windowFor(xor, window);
        if (xor == 0) {
            out.write(0, 1);
        } else {
            if (nextWindow == window) {
                out.write(1, 2);
            } else {
                out.write(3 | (nextWindow >>> 8) << 2 | (width(nextWindow) - 1) << 7, 2 + WINDOW_BITS);
            }
            out.write(xor >>> (nextWindow & 0xff), width(nextWindow));
        }
        interval += change;
        timestamp = nextTimestamp;
        value = nextValue;
        window = nextWindow;
    }

    /** Moves on to the next sample. Returns false if its window is impossible. */
    boolean read(BitReader in) {
        int ones = Math.min(Long.numberOfTrailingZeros(~in.peek()), WIDEST);
        in.skip(Math.min(ones + 1, WIDEST));
        int unused = Long.SIZE - WIDTHS[ones];
        interval += ones == 0 ? 0 : in.read(WIDTHS[ones]) << unused >> unused;
        timestamp += interval;
        if (in.read(1) == 0) {
            return true;
        }
        if (in.read(1) == 1) {
            int above = (int) in.read(5);
            int below = Long.SIZE - above - 1 - (int) in.read(6);
            if (below < 0) {
                return false;
            }
            window = above << 8 | below;
        }
        value ^= in.read(width(window)) << (window & 0xff);
        return true;
    }

    private static int onesFor(long change) {
        int needed = change == 0 ? 0 : Long.SIZE + 1 - Long.numberOfLeadingZeros(change ^ (change >> 63));
        int ones = 0;
        while (WIDTHS[ones] < needed) {
            ones++;
        }
        return ones;
    }
}
