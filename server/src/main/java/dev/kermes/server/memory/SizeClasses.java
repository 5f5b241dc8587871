package dev.kermes.server.memory;

/** Block sizes: every multiple of 8 up to 128, then eight to each doubling, so that at most a ninth is padding. */
final class SizeClasses {
    static final int LARGEST = 64 << 10;
    static final int COUNT = of(LARGEST) + 1;

    private SizeClasses() {}

    static int of(int size) {
        int last = size - 1;
        int shift = Math.max(28 - Integer.numberOfLeadingZeros(last), 3);
        return (shift - 3) * 8 + (last >>> shift);
    }

    static int blockSize(int sizeClass) {
        return sizeClass < 16 ? (sizeClass + 1) << 3 : (sizeClass % 8 + 9) << (sizeClass / 8 + 2);
    }

    /** The shortest slab of at least four pages that wastes no more than a thirty-second of itself. */
    static int slabPages(int sizeClass) {
        int pages = 4;
        while (pages * Arena.PAGE % blockSize(sizeClass) > pages * Arena.PAGE / 32) {
            pages++;
        }
        return pages;
    }
}
