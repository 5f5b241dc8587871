package dev.kermes.dist.raft;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One command of a history, as its client saw it.
 *
 * @param result null if the client never learnt it, in which case the command may run at any later time, or never
 */
record Operation(
        String key,
        String name,
        List<String> arguments,
        @Nullable String result,
        long startNs,
        long endNs) {
    static final String NIL = "nil";

    boolean isKnown() {
        return result != null;
    }

    /** Whether the command may have given this result. */
    boolean allows(Object expected) {
        return result == null || result.equals(expected.toString());
    }

    String argument(int index) {
        return arguments.get(index);
    }

    @Override
    public String toString() {
        return startNs + ".." + (isKnown() ? endNs : "") + " " + name + arguments + " -> " + (isKnown() ? result : "?");
    }
}
