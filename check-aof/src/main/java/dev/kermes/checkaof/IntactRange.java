package dev.kermes.checkaof;

import org.jspecify.annotations.Nullable;

/**
 * Items of a log that follow each other with no damage between them.
 *
 * @param orphanEnd the offset after an EXEC that comes before any MULTI or checkpoint, or -1
 * @param isMarked whether anything in the run shows where transactions begin or end
 * @param database the database of the first commands if a checkpoint tells it, {@link #SELECTS} or {@link #UNKNOWN}
 * @param gap the damage after the run; null at the end of the file
 */
record IntactRange(
        long start,
        long end,
        long orphanEnd,
        boolean isMarked,
        int database,
        @Nullable Gap gap) {
    /** The run does not show which database its first commands are for. */
    static final int UNKNOWN = -1;

    /** The run has a SELECT before any other command. */
    static final int SELECTS = -2;

    /** Bytes from the end of a run up to {@code end}, where the next run starts, that cannot be used. */
    record Gap(long end, String reason, boolean mayHideSelect) {}
}
