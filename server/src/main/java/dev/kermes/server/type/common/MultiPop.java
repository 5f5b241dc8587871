package dev.kermes.server.type.common;

import dev.kermes.protocol.Slice;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import java.util.List;

/** A pop from the first of several lists or sorted sets that exists, at its start or its end. */
public record MultiPop(List<Slice> keys, boolean atEnd, long count) {
    /** Reads {@code numkeys key [key ...] START|END [COUNT count]}, given the words for the two sides. */
    public static MultiPop parse(Args args, int keyCountIndex, String start, String end) {
        long keyCount = args.integer(keyCountIndex, 1, Long.MAX_VALUE, "ERR numkeys should be greater than 0");
        if (keyCount >= args.count() - keyCountIndex - 1) {
            throw CommandException.syntax();
        }
        int side = keyCountIndex + 1 + (int) keyCount;
        if (!args.is(side, start) && !args.is(side, end)) {
            throw CommandException.syntax();
        }
        boolean counted = side + 2 < args.count() && args.is(side + 1, "COUNT");
        long count = counted ? args.integer(side + 2, 1, Long.MAX_VALUE, "ERR count should be greater than 0") : 1;
        if (args.count() > side + (counted ? 3 : 1)) {
            throw CommandException.syntax();
        }
        return new MultiPop(args.range(keyCountIndex + 1, side), args.is(side, end), count);
    }
}
