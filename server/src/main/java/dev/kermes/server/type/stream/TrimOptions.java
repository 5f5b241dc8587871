package dev.kermes.server.type.stream;

import dev.kermes.protocol.rdb.StreamId;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.value.EncodingLimits;

/** The options that XADD and XTRIM share. */
final class TrimOptions {
    private static final long NOT_GIVEN = -1;

    private boolean wanted;
    private boolean approximate;
    private long maxLength = Long.MAX_VALUE;
    private StreamId minId = StreamId.MIN;
    private long limit = NOT_GIVEN;

    /** Reads one option, and returns the position after it: the same one if no option stands there. */
    int read(Args args, int at) {
        int more = args.count() - at - 1;
        if (more > 0 && args.is(at, "LIMIT")) {
            limit = notNegative(args.integer(at + 1), "LIMIT");
            return at + 2;
        }
        boolean byLength = args.is(at, "MAXLEN");
        if (more == 0 || !(byLength || args.is(at, "MINID"))) {
            return at;
        }
        if (wanted) {
            throw misuse("MAXLEN and MINID options at the same time are not compatible");
        }
        wanted = true;
        approximate = more > 1 && args.is(at + 1, "~");
        int threshold = approximate || (more > 1 && args.is(at + 1, "=")) ? at + 2 : at + 1;
        if (byLength) {
            maxLength = notNegative(args.integer(threshold), "MAXLEN");
        } else {
            minId = StreamIds.exact(args.get(threshold));
        }
        return threshold + 1;
    }

    /** Call it after the last option. Redis logs an approximate trim as an exact one, with a LIMIT that does not count. */
    void check(boolean required, boolean replaying) {
        if (!wanted && limit > 0) {
            throw misuse("LIMIT cannot be used without specifying a trimming strategy");
        }
        if (!wanted && required) {
            throw misuse("XTRIM must be called with a trimming strategy");
        }
        if (replaying) {
            limit = 0;
        } else if (limit != NOT_GIVEN && !approximate) {
            throw misuse("LIMIT cannot be used without the special ~ option");
        }
    }

    /** If so, the result depends on the chunks, and must be logged as a length. */
    boolean isApproximate() {
        return approximate;
    }

    /** Returns the number of entries removed. */
    long apply(StreamValue stream, EncodingLimits limits) {
        if (!wanted) {
            return 0;
        }
        long chunkEntries = limits.streamNodeMaxEntries == 0 ? 100 : Math.min(limits.streamNodeMaxEntries, 10_000);
        long most = limit == NOT_GIVEN ? 100 * chunkEntries : limit;
        return stream.trim(maxLength, minId, approximate, approximate && most > 0 ? most : Long.MAX_VALUE);
    }

    private static long notNegative(long number, String option) {
        if (number < 0) {
            throw new CommandException("ERR The " + option + " argument must be >= 0.");
        }
        return number;
    }

    private static CommandException misuse(String reason) {
        return new CommandException("ERR syntax error, " + reason);
    }
}
