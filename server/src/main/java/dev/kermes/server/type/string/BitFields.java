package dev.kermes.server.type.string;

import static dev.kermes.server.value.StringType.STRING;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.value.StringValue;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** BITFIELD and BITFIELD_RO: integers of any width within a string. */
final class BitFields {
    private enum Action {
        GET,
        SET,
        INCRBY
    }

    private enum Overflow {
        WRAP,
        SAT,
        FAIL
    }

    private record Field(boolean signed, int width, long offset) {
        long read(Bitmap bits) {
            return wrap(bits.get(offset, width));
        }

        long wrap(long value) {
            int unused = Long.SIZE - width;
            return signed ? (value << unused) >> unused : (value << unused) >>> unused;
        }

        long max() {
            return ~(-1L << (signed ? width - 1 : width));
        }

        long min() {
            return signed ? ~max() : 0;
        }
    }

    /** GET is an increment by 0. */
    private record Step(Action action, Field field, long operand, Overflow overflow) {
        /** What the field is to hold; empty if that overflows and may not. */
        OptionalLong result(long old) {
            long base = action == Action.SET ? 0 : old;
            long sum = base + operand;
            boolean fitsLong = ((base ^ sum) & (operand ^ sum)) >= 0;
            if (overflow == Overflow.WRAP || (fitsLong && field.wrap(sum) == sum)) {
                return OptionalLong.of(field.wrap(sum));
            }
            // Redis reads a negative value for an unsigned field as a very large one.
            boolean tooLarge = operand > 0 || (action == Action.SET && !field.signed());
            return overflow == Overflow.FAIL
                    ? OptionalLong.empty()
                    : OptionalLong.of(tooLarge ? field.max() : field.min());
        }
    }

    private BitFields() {}

    static void run(boolean mayWrite, BitmapCommands bitmaps, Args args, Keyspace keys, RespWriter reply) {
        List<Step> steps = parse(bitmaps, args, keys);
        long writtenEnd = 0;
        for (Step step : steps) {
            if (step.action() != Action.GET) {
                writtenEnd = Math.max(
                        writtenEnd, step.field().offset() + step.field().width());
            }
        }
        reply.array(steps.size());
        if (writtenEnd == 0) {
            Bitmap bits = BitmapCommands.read(keys, args.get(1));
            steps.forEach(step -> reply.integer(step.field().read(bits)));
            return;
        }
        if (!mayWrite) {
            throw new CommandException("ERR BITFIELD_RO only supports the GET subcommand");
        }
        try (Edit<StringValue> edit = keys.editOrCreate(args.get(1), STRING)) {
            // Only growing can fail, so it comes before the first step.
            Bitmap bits = bitmaps.grow(keys, edit, writtenEnd);
            steps.forEach(step -> apply(step, bits, edit, reply));
        }
    }

    private static void apply(Step step, Bitmap bits, Edit<StringValue> edit, RespWriter reply) {
        Field field = step.field();
        long old = field.read(bits);
        OptionalLong result = step.result(old);
        if (result.isEmpty()) {
            reply.nullBulk();
            return;
        }
        if (result.getAsLong() != old) {
            bits.set(field.offset(), field.width(), result.getAsLong());
            edit.changed(StringFamily.SETBIT);
        }
        reply.integer(step.action() == Action.SET ? old : result.getAsLong());
    }

    private static List<Step> parse(BitmapCommands bitmaps, Args args, Keyspace keys) {
        List<Step> steps = new ArrayList<>();
        Overflow overflow = Overflow.WRAP;
        for (int i = 2; i < args.count(); ) {
            int following = args.count() - i - 1;
            if (following >= 1 && args.is(i, "OVERFLOW")) {
                overflow = overflow(args, i + 1);
                i += 2;
            } else if (following >= 2 && args.is(i, "GET")) {
                steps.add(new Step(Action.GET, field(bitmaps, args, i + 1, keys), 0, overflow));
                i += 3;
            } else if (following >= 3 && (args.is(i, "SET") || args.is(i, "INCRBY"))) {
                Action action = args.is(i, "SET") ? Action.SET : Action.INCRBY;
                steps.add(new Step(action, field(bitmaps, args, i + 1, keys), args.integer(i + 3), overflow));
                i += 4;
            } else {
                throw CommandException.syntax();
            }
        }
        return steps;
    }

    private static Overflow overflow(Args args, int index) {
        for (Overflow overflow : Overflow.values()) {
            if (args.is(index, overflow.name())) {
                return overflow;
            }
        }
        throw new CommandException("ERR Invalid OVERFLOW type specified");
    }

    /** Reads a type such as {@code i16}, then an offset, which counts such fields if it starts with {@code #}. */
    private static Field field(BitmapCommands bitmaps, Args args, int index, Keyspace keys) {
        Slice type = args.get(index);
        boolean signed = startsWith(type, 'i');
        long width = signed || startsWith(type, 'u') ? Integers.parse(type.part(1, type.length())) : 0;
        if (width < 1 || width > (signed ? 64 : 63)) {
            throw new CommandException(
                    "ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.");
        }
        Slice place = args.get(index + 1);
        long offset = startsWith(place, '#')
                ? bitmaps.offset(place.part(1, place.length()), (int) width, keys)
                : bitmaps.offset(place, 1, keys);
        return new Field(signed, (int) width, offset);
    }

    private static boolean startsWith(Slice word, char first) {
        return word.length() > 0 && word.at(0) == first;
    }
}
