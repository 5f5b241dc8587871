package dev.kermes.server.memory;

/**
 * A {@link Table}'s word for one of its segments: the packed address, then the segment's depth, its number of slots, and
 * how many are in use. Also the arithmetic of slots, which hold a tag above a packed address.
 */
final class Segment {
    static final long TAG_MASK = ~Address.PACKED_MASK;

    /** Tags are taken afresh from the hash at every depth that is a multiple of this. */
    static final int TAG_STRIDE = 8;

    private static final int DEPTH_SHIFT = Address.PACKED_BITS;
    private static final int SLOTS_SHIFT = DEPTH_SHIFT + 5;
    private static final int COUNT_SHIFT = SLOTS_SHIFT + 11;

    /** So many bits of a position, after those that the whole segment shares, are scaled to a home. */
    private static final int HOME_BITS = 16;

    /** Add this to a segment's word to count one more item. */
    static final long ONE_ITEM = 1L << COUNT_SHIFT;

    private Segment() {}

    static long of(long block, int depth, int slots) {
        return Address.pack(block) | (long) depth << DEPTH_SHIFT | (long) slots << SLOTS_SHIFT;
    }

    static long movedTo(long segment, long block) {
        return (segment & ~Address.PACKED_MASK) | Address.pack(block);
    }

    static long block(long segment) {
        return Address.unpack(segment);
    }

    static int depth(long segment) {
        return (int) (segment >>> DEPTH_SHIFT) & 31;
    }

    static int slots(long segment) {
        return (int) (segment >>> SLOTS_SHIFT) & 2047;
    }

    static int count(long segment) {
        return (int) (segment >>> COUNT_SHIFT);
    }

    /** The address of a slot. The index wraps around, once. */
    static long slotAt(long segment, int index) {
        return block(segment) + offset(segment, index);
    }

    /** Where a slot is in the segment's block. */
    static int offset(long segment, int index) {
        return 8 * unwrap(segment, index - slots(segment));
    }

    static long tag(long segment, long position) {
        return position << (depth(segment) & -TAG_STRIDE) & TAG_MASK;
    }

    static boolean haveSameTags(long segment, long other) {
        return depth(segment) / TAG_STRIDE == depth(other) / TAG_STRIDE;
    }

    /** How far the content of a slot is from its home. */
    static int distance(long segment, long slot, int index) {
        return unwrap(segment, unwrap(segment, index - slots(segment)) - home(segment, slot));
    }

    /** Where the search for a tag, or for the tag of a slot, begins. */
    static int home(long segment, long tag) {
        int fraction = (int) (tag << (depth(segment) & (TAG_STRIDE - 1)) >>> (64 - HOME_BITS));
        return (fraction * slots(segment)) >>> HOME_BITS;
    }

    /** How far after the segment's first position the first one with this home lies, or a later home. */
    static long start(long segment, int home) {
        long scaled = (((long) home << HOME_BITS) + slots(segment) - 1) / slots(segment);
        return scaled << (64 - depth(segment) - HOME_BITS);
    }

    /** Counts a negative index from the end. */
    private static int unwrap(long segment, int index) {
        return index + (slots(segment) & (index >> 31));
    }
}
