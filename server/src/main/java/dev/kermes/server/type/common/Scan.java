package dev.kermes.server.type.common;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Glob;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.MemberCollection;
import dev.kermes.server.value.ValueType;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** One call of SCAN, HSCAN, SSCAN or ZSCAN. */
public final class Scan implements Elements {
    /** A step that may take all it likes passes at least so many elements of a large table. */
    private static final int FULL_STEP = 64;

    private final RespWriter reply;
    private final Slice scratch = new Slice();
    private final Keyspace keys;
    private long foundCount;
    private long seen;
    private @Nullable Glob pattern;
    private @Nullable Slice type;
    private int count = 10;
    private boolean withValues = true;

    private Scan(Args args, int firstOption, Keyspace keys, RespWriter reply) {
        this.reply = reply;
        this.keys = keys;
        for (int i = firstOption; i < args.count(); i++) {
            boolean hasNext = i + 1 < args.count();
            if (args.is(i, "COUNT") && hasNext) {
                long wanted = args.integer(++i);
                if (wanted < 1) {
                    throw CommandException.syntax();
                }
                count = (int) Math.min(wanted, Integer.MAX_VALUE);
            } else if (args.is(i, "MATCH") && hasNext) {
                pattern = new Glob(args.get(++i));
            } else if (args.is(i, "TYPE") && hasNext && args.is(0, "SCAN")) {
                type = args.get(++i);
            } else if (args.is(i, "NOVALUES")) {
                if (!args.is(0, "HSCAN")) {
                    throw new CommandException("ERR NOVALUES option can only be used in HSCAN");
                }
                withValues = false;
            } else {
                throw CommandException.syntax();
            }
        }
    }

    public static void keys(Args args, Keyspace keys, RespWriter reply) {
        long start = cursor(args, 1);
        Scan scan = new Scan(args, 2, keys, reply);
        String type = scan.type == null ? null : Args.excerpt(scan.type);
        scan.run(
                start,
                keys.size(keys.selected()),
                cursor -> keys.scanFor(scan.pattern, cursor, scan.wanted(), entry -> {
                    if (type == null || type.equalsIgnoreCase(entry.type().labelOf(entry))) {
                        scan.element(entry.key(scan.scratch));
                    } else {
                        scan.seen++;
                    }
                }));
    }

    /** The handler of {@code xSCAN key cursor ...}. */
    public static void collection(
            ValueType<? extends MemberCollection> type, Args args, Keyspace keys, RespWriter reply) {
        long start = cursor(args, 2);
        MemberCollection value = keys.read(args.get(1), type);
        if (value == null) {
            reply.array(2);
            reply.bulk(0);
            reply.array(0);
            return;
        }
        Scan scan = new Scan(args, 3, keys, reply);
        scan.run(start, value.size(), cursor -> value.scan(cursor, scan.wanted(), scan));
    }

    @Override
    public void element(Slice element) {
        offer(element, null);
    }

    @Override
    public void field(Slice field, Slice value) {
        offer(field, withValues ? value : null);
    }

    @Override
    public void expiringField(Slice field, Slice value, long deadlineMs) {
        if (keys.hasPassed(deadlineMs)) {
            seen++;
        } else {
            field(field, value);
        }
    }

    @Override
    public void scored(Slice member, double score) {
        byte[] digits = scratch.array().length == 0 ? new byte[Doubles.MAX_LENGTH] : scratch.array();
        offer(member, scratch.set(digits, 0, Doubles.write(score, digits)));
    }

    private void offer(Slice name, @Nullable Slice value) {
        seen++;
        if (pattern == null || pattern.matches(name)) {
            reply.bulk(name);
            foundCount++;
            if (value != null) {
                reply.bulk(value);
                foundCount++;
            }
        }
    }

    private int wanted() {
        return (int) Math.max(1, count - seen);
    }

    private void run(long start, long size, LongUnaryOperator step) {
        RespWriter.OpenAggregate found = reply.open();
        // Bounding the steps bounds the work where most keys have expired. What fits in one call takes one.
        long cursor = start;
        boolean whole = start == 0 && size <= count;
        long stepsLeft = 10L + count / FULL_STEP;
        do {
            cursor = step.applyAsLong(cursor);
        } while (cursor != 0 && (whole || (seen < count && --stepsLeft > 0)));
        found.endScan(cursor, foundCount);
    }

    private static long cursor(Args args, int index) {
        long usual = Integers.parse(args.get(index));
        try {
            return usual >= 0
                    ? usual
                    : Long.parseUnsignedLong(args.excerpt(index).stripLeading());
        } catch (NumberFormatException e) {
            throw new CommandException("ERR invalid cursor");
        }
    }
}
