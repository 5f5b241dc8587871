package dev.kermes.server.type.common;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.MemberCollection;
import dev.kermes.server.value.ValueType;
import java.util.HashSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Picks elements at random, for HRANDFIELD, SRANDMEMBER, ZRANDMEMBER and SPOP. */
public final class Sampling {
    /** The most repeats that a negative count can ask for. */
    private static final long MAX_REPEATS = 1L << 30;

    private Sampling() {}

    /** The handler of {@code COMMAND key [count [OPTION]]}, where the option adds values and may not exist. */
    public static void reply(
            ValueType<? extends MemberCollection> type,
            @Nullable String option,
            Args args,
            Keyspace keys,
            RespWriter reply) {
        reply(() -> keys.read(args.get(1), type), option, args, keys, reply);
    }

    public static void reply(
            Supplier<@Nullable MemberCollection> lookup,
            @Nullable String option,
            Args args,
            Keyspace keys,
            RespWriter reply) {
        if (args.count() == 2) {
            MemberCollection value = lookup.get();
            if (value == null) {
                reply.nullBulk();
            } else {
                value.random(new ElementReplies(reply, false));
            }
            return;
        }
        if (option == null && args.count() > 3) {
            throw CommandException.syntax();
        }
        long count = args.integer(2, -Long.MAX_VALUE, Long.MAX_VALUE);
        boolean withValues = args.count() == 4 && option != null && args.is(3, option);
        if (args.count() > 3 && !withValues) {
            throw CommandException.syntax();
        }
        if (withValues && Math.abs(count) > Long.MAX_VALUE / 2) {
            throw outOfRange();
        }
        MemberCollection value = lookup.get();
        ElementReplies items = new ElementReplies(reply, withValues);
        if (value == null) {
            reply.array(0);
        } else if (count >= 0) {
            long size = Math.min(count, value.size());
            distinct(value, size, keys.memory().random(), items.begin(size));
        } else {
            checkRepeats(count);
            items.begin(-count);
            for (long i = count; i < 0 && !reply.queue().isDiscarding(); i++) {
                value.random(items);
            }
        }
    }

    /** Refuses a negative count that asks for too many. */
    public static void checkRepeats(long count) {
        if (count < -MAX_REPEATS) {
            throw outOfRange();
        }
    }

    /** Passes on {@code count} different elements, which must be no more than there are. */
    public static void distinct(MemberCollection value, long count, SplittableRandom random, Elements to) {
        if (count > value.size() / 8) {
            // One pass, which takes each element with the chance that the places left give it.
            long[] left = {count, value.size()};
            value.exportAll(new Filter(to, name -> below(left[1]--, random) < left[0] && left[0]-- > 0));
        } else {
            Set<Slice> picked = new HashSet<>();
            Filter fresh = new Filter(to, name -> picked.add(name.copy()));
            while (picked.size() < count) {
                value.random(fresh);
            }
        }
    }

    /** A random number below a bound, for a loop in which {@code nextLong}'s division would be felt. */
    public static long below(long bound, SplittableRandom random) {
        return Math.multiplyHigh(random.nextLong() >>> 1, 2 * bound);
    }

    private static CommandException outOfRange() {
        return new CommandException("ERR value is out of range");
    }

    private record Filter(Elements to, Predicate<Slice> accepts) implements Elements {
        @Override
        public void element(Slice element) {
            if (accepts.test(element)) {
                to.element(element);
            }
        }

        @Override
        public void field(Slice field, Slice value) {
            if (accepts.test(field)) {
                to.field(field, value);
            }
        }

        @Override
        public void scored(Slice member, double score) {
            if (accepts.test(member)) {
                to.scored(member, score);
            }
        }
    }
}
