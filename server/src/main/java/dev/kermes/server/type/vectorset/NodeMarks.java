package dev.kermes.server.type.vectorset;

/** A set of nodes' numbers, which is cleared in the time that it took to fill. One serves all of a server's sets. */
final class NodeMarks {
    private long[] words = {};
    private int[] usedWords = {};
    private int used;

    /** Leaves it empty, with room for so many nodes. */
    void clear(int nodes) {
        while (used > 0) {
            words[usedWords[--used]] = 0;
        }
        int needed = nodes / Long.SIZE + 1;
        if (needed > words.length) {
            usedWords = new int[needed + needed / 4 + 1];
            words = new long[needed + needed / 4];
        }
    }

    /** Returns 1 if the node is new and 0 if not, so that the caller needs no branch that cannot be predicted. */
    int add(int number) {
        long word = words[number >>> 6];
        usedWords[used] = number >>> 6;
        used += 1 - (int) ((word | -word) >>> 63);
        words[number >>> 6] = word | 1L << number;
        return (int) (~word >>> number) & 1;
    }

    boolean contains(int number) {
        return (words[number >>> 6] >>> number & 1) != 0;
    }
}
