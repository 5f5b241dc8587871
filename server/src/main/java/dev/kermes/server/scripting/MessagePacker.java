package dev.kermes.server.scripting;

import dev.kermes.protocol.Slice;
import dev.kermes.server.scripting.Stack.LuaType;

/** One run of {@code cmsgpack.pack}. Each value takes the shortest of MessagePack's forms. */
record MessagePacker(Stack stack, Bytes out) {
    // The first bytes of MessagePack's forms. Where one is given for a family, each next one holds twice the bytes.
    static final int SHORT_MAP = 0x80;
    static final int SHORT_ARRAY = 0x90;
    static final int SHORT_STRING = 0xa0;
    static final int NIL = 0xc0;
    static final int FALSE = 0xc2;
    static final int TRUE = 0xc3;
    static final int FLOAT = 0xca;
    static final int DOUBLE = 0xcb;
    static final int UNSIGNED_8 = 0xcc;
    static final int SIGNED_8 = 0xd0;
    static final int STRING_8 = 0xd9;
    static final int ARRAY_16 = 0xdc;
    static final int MAP_16 = 0xde;
    static final int SHORT_NEGATIVE = 0xe0;

    /** Deeper tables become nil, which also ends a table that holds itself. */
    private static final int DEEPEST = 16;

    /** Fills the {@code cmsgpack} table. */
    static void defineLibrary(LuaInterpreter lua) {
        Stack stack = lua.stack;
        lua.define("pack", given -> new MessagePacker(stack, new Bytes(lua.watchdog)).pack(given));
        lua.define("unpack", given -> new MessageUnpacker(stack, given).unpack());
        lua.define("unpack_one", given -> new MessageUnpacker(stack, given).unpack(1, given.integer(2, 0)));
        lua.define(
                "unpack_limit",
                given -> new MessageUnpacker(stack, given).unpack((long) given.number(2), given.integer(3, 0)));
    }

    private int pack(LuaArguments arguments) {
        if (arguments.count() == 0) {
            throw arguments.bad(0, "MessagePack pack needs input.");
        }
        stack.reserve(3 * DEEPEST);
        for (int position = 1; position <= arguments.count(); position++) {
            value(arguments.push(position), 0);
        }
        stack.push(out.slice());
        return 1;
    }

    private void value(LuaType type, int depth) {
        stack.visit();
        if (type == LuaType.STRING) {
            Slice text = stack.string(-1);
            counted(text.length(), SHORT_STRING, 32, STRING_8, 1);
            out.add(text);
        } else if (type == LuaType.NUMBER) {
            number(stack.number(-1));
        } else if (type == LuaType.BOOLEAN) {
            out.add(stack.isTrue(-1) ? TRUE : FALSE);
        } else if (type == LuaType.TABLE && depth < DEEPEST) {
            table(depth + 1);
        } else {
            out.add(NIL);
        }
        stack.pop(1);
    }

    private void table(int depth) {
        TableShape shape = TableShape.of(stack);
        if (shape.highest() == shape.pairs()) {
            counted(shape.pairs(), SHORT_ARRAY, 16, ARRAY_16, 2);
            for (int position = 1; position <= shape.pairs(); position++) {
                value(stack.pushItem(position), depth);
            }
            return;
        }
        counted(shape.pairs(), SHORT_MAP, 16, MAP_16, 2);
        for (stack.pushNil(); stack.next(); ) {
            stack.pushCopy(-2);
            value(stack.type(-1), depth);
            value(stack.type(-1), depth);
        }
    }

    private void number(double number) {
        long whole = (long) number;
        if (number != Math.rint(number) || number < -0x1p63 || number >= 0x1p63) {
            if ((double) (float) number == number) {
                out.add(FLOAT).addBinary(Float.floatToRawIntBits((float) number), Float.BYTES, true);
            } else {
                out.add(DOUBLE).addBinary(Double.doubleToRawLongBits(number), Double.BYTES, true);
            }
        } else if (whole >= 0) {
            counted(whole, 0, 128, UNSIGNED_8, 1);
        } else if (whole >= -32) {
            out.add((int) whole);
        } else {
            sized(whole, Long.SIZE + 1 - Long.numberOfLeadingZeros(~whole), SIGNED_8, 1);
        }
    }

    /** Writes a count inside the first byte if it is below {@code shortLimit}. */
    private void counted(long count, int shortForm, int shortLimit, int family, int leastBytes) {
        if (count < shortLimit) {
            out.add(shortForm + (int) count);
        } else {
            sized(count, Long.SIZE - Long.numberOfLeadingZeros(count), family, leastBytes);
        }
    }

    private void sized(long number, int bits, int family, int leastBytes) {
        int step = 0;
        while ((leastBytes << step) * Byte.SIZE < bits) {
            step++;
        }
        out.add(family + step).addBinary(number, leastBytes << step, true);
    }
}
