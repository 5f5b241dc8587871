package dev.kermes.server.type.vectorset;

import dev.kermes.protocol.Doubles;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import org.jspecify.annotations.Nullable;

/** The options of a VSIM. */
final class SearchOptions {
    private static final int DEFAULT_BREADTH = 100;
    private static final int EFFORT_PER_RESULT = 100;

    /** A search of the graph measures at least so many nodes for each that it keeps. */
    private static final int SCAN_FACTOR = 4;

    boolean withScores;
    boolean withAttributes;
    int count = 10;
    float epsilon = 1;

    @Nullable
    Filter filter;

    private boolean exact;
    private int breadth = DEFAULT_BREADTH;
    private long effort;

    SearchOptions(Args args, int first) {
        for (int at = first; at < args.count(); at++) {
            switch (args.keyword(at)) {
                case "WITHSCORES" -> withScores = true;
                case "WITHATTRIBS" -> withAttributes = true;
                case "TRUTH" -> exact = true;
                case "NOTHREAD" -> {} // No search has a thread of its own.
                default -> optionWithValue(args, at++);
            }
        }
    }

    /** Whether to compare with every element of a set: on request, or if that takes no longer and FILTER-EF allows. */
    boolean scans(int size) {
        return exact || (size <= (long) SCAN_FACTOR * breadth() && (effort == 0 || size <= effort()));
    }

    /** How many candidates the search keeps. */
    int breadth() {
        return Math.max(breadth, count);
    }

    /** How many nodes it may step on, the first included. */
    long effort() {
        return filter == null ? Long.MAX_VALUE : effort == 0 ? (long) count * EFFORT_PER_RESULT : effort;
    }

    private void optionWithValue(Args args, int at) {
        switch (at + 1 < args.count() ? args.keyword(at) : "") {
            case "COUNT" ->
                count = (int) Math.min(args.integer(at + 1, 1, Long.MAX_VALUE, "ERR invalid COUNT"), Integer.MAX_VALUE);
            case "EF" -> breadth = (int) args.integer(at + 1, 1, AddRequest.MAX_BREADTH, "ERR invalid EF");
            case "FILTER-EF" -> effort = args.integer(at + 1, 1, Long.MAX_VALUE, "ERR invalid FILTER-EF");
            case "FILTER" -> filter = FilterParser.parse(args.get(at + 1));
            case "EPSILON" -> {
                double given = Doubles.parse(args.get(at + 1));
                if (!(given > 0)) {
                    throw new CommandException("ERR invalid EPSILON");
                }
                epsilon = (float) given;
            }
            default -> throw new CommandException("ERR syntax error in VSIM command");
        }
    }
}
