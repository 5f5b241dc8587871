package dev.kermes.server.memory;

import java.util.function.LongUnaryOperator;

/** Long work is done in steps, each of which takes a cursor and returns the next. It starts and ends at cursor 0. */
public final class Steps {
    /** About so many blocks make a step. */
    public static final int BLOCKS = 1024;

    private Steps() {}

    /** Takes all the steps at once. */
    public static void finish(LongUnaryOperator step) {
        long cursor = 0;
        do {
            cursor = step.applyAsLong(cursor);
        } while (cursor != 0);
    }
}
