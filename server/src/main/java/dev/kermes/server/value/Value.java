package dev.kermes.server.value;

/**
 * A view of the value in a {@link Cell}, good for one command. As {@link Elements}, it adds what it is given. A change
 * that throws for lack of memory leaves the value sound and leaks nothing; removing never throws.
 */
public interface Value extends Elements {
    /** The number of elements; a string is one. A key does not outlive its last element. */
    long size();

    /**
     * Passes on about {@code count} elements, or all of a packed value, and returns the next cursor. The walk starts and
     * ends at 0. If the value does not change meanwhile, each element comes once, and those of a list in order.
     */
    long export(long cursor, int count, Elements to);

    default void exportAll(Elements to) {
        long cursor = 0;
        do {
            cursor = export(cursor, 1024, to);
        } while (cursor != 0);
    }

    /** Fills a new value of the same type. If it fails, that is good only for freeing. */
    default void copyTo(Value target) {
        exportAll(target);
    }

    /**
     * Lets memory relocate up to about a thousand of the blocks outside the cell, and returns the next cursor. The walk
     * starts and ends at 0. The value may change between steps, and any cursor of its type must be harmless.
     */
    long compact(long cursor);

    /** The bytes of the blocks outside the cell. Beyond about so many samples, the rest is estimated. */
    long footprint(int samples);

    /**
     * Frees up to about a thousand of the blocks outside the cell, and returns the next cursor. The walk starts and ends
     * at 0. Once it has started, nothing else is called, this view is kept and the cell stays where it is, so progress
     * may be recorded there too. It must not allocate.
     */
    long release(long cursor);
}
