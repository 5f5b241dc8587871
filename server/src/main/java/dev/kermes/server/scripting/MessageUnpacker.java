package dev.kermes.server.scripting;

import static dev.kermes.server.scripting.MessagePacker.ARRAY_16;
import static dev.kermes.server.scripting.MessagePacker.DOUBLE;
import static dev.kermes.server.scripting.MessagePacker.FALSE;
import static dev.kermes.server.scripting.MessagePacker.FLOAT;
import static dev.kermes.server.scripting.MessagePacker.MAP_16;
import static dev.kermes.server.scripting.MessagePacker.NIL;
import static dev.kermes.server.scripting.MessagePacker.SHORT_ARRAY;
import static dev.kermes.server.scripting.MessagePacker.SHORT_MAP;
import static dev.kermes.server.scripting.MessagePacker.SHORT_NEGATIVE;
import static dev.kermes.server.scripting.MessagePacker.SHORT_STRING;
import static dev.kermes.server.scripting.MessagePacker.SIGNED_8;
import static dev.kermes.server.scripting.MessagePacker.STRING_8;
import static dev.kermes.server.scripting.MessagePacker.TRUE;
import static dev.kermes.server.scripting.MessagePacker.UNSIGNED_8;

import dev.kermes.protocol.Slice;
import dev.kermes.server.scripting.Stack.LuaType;

/** One run of {@code cmsgpack.unpack} or its like. As in Redis, the binary and extension types are bad data. */
final class MessageUnpacker {
    private final Stack stack;
    private final Slice packed;
    private int at;

    MessageUnpacker(Stack stack, LuaArguments arguments) {
        this.stack = stack;
        packed = arguments.string(1);
    }

    /** Pushes all values. */
    int unpack() {
        return values(Long.MAX_VALUE);
    }

    /** Pushes the offset after the values, or -1 at the end, and then at most {@code limit} values. */
    int unpack(long limit, long offset) {
        if (limit == 0 && offset == 0) {
            return unpack();
        }
        if (limit < 0 || offset < 0) {
            throw new ScriptError(
                    "Invalid request to unpack with offset of " + offset + " and limit of " + packed.length() + ".");
        }
        if (offset > packed.length()) {
            throw new ScriptError("Start offset " + offset + " greater than input length " + packed.length() + ".");
        }
        at = (int) offset;
        int count = values(limit);
        stack.pushNumber(at == packed.length() ? -1 : at);
        stack.moveUnder(count);
        return count + 1;
    }

    private int values(long limit) {
        int count = 0;
        for (; count < limit && at < packed.length(); count++) {
            reserve();
            value();
        }
        return count;
    }

    private void value() {
        int form = (int) read(1);
        if (form < SHORT_MAP || form >= SHORT_NEGATIVE) {
            stack.pushNumber((byte) form);
        } else if (form < SHORT_ARRAY) {
            map(form - SHORT_MAP);
        } else if (form < SHORT_STRING) {
            array(form - SHORT_ARRAY);
        } else if (form < NIL) {
            string(form - SHORT_STRING);
        } else if (form >= MAP_16) {
            map(read(2 << (form - MAP_16)));
        } else if (form >= ARRAY_16) {
            array(read(2 << (form - ARRAY_16)));
        } else if (form >= STRING_8) {
            string(read(1 << (form - STRING_8)));
        } else if (form >= UNSIGNED_8 && form < SIGNED_8 + 4) {
            int size = 1 << ((form - UNSIGNED_8) % 4);
            int unused = form < SIGNED_8 ? 0 : Long.SIZE - Byte.SIZE * size;
            stack.pushNumber((double) (read(size) << unused >> unused));
        } else {
            single(form);
        }
    }

    private void single(int form) {
        switch (form) {
            case NIL -> stack.pushNil();
            case FALSE, TRUE -> stack.pushBoolean(form == TRUE);
            case FLOAT -> stack.pushNumber(Float.intBitsToFloat((int) read(Float.BYTES)));
            case DOUBLE -> stack.pushNumber(Double.longBitsToDouble(read(Double.BYTES)));
            default -> throw new ScriptError("Bad data format in input.");
        }
    }

    private void string(long length) {
        int start = skip(length);
        stack.push(packed.part(start, at));
    }

    /** The table grows item by item, as in Redis: its length, where it has holes, depends on that. */
    private void array(long count) {
        reserve();
        stack.pushTable(0);
        for (int position = 1; position <= count; position++) {
            value();
            stack.setItem(position);
        }
    }

    private void map(long pairs) {
        reserve();
        stack.pushTable(0);
        for (long i = 0; i < pairs; i++) {
            value();
            value();
            LuaType key = stack.type(-2);
            if (key == LuaType.NIL || (key == LuaType.NUMBER && Double.isNaN(stack.number(-2)))) {
                throw new ScriptError("table index is " + (key == LuaType.NIL ? "nil" : "NaN"));
            }
            stack.setPair(-3);
        }
    }

    private void reserve() {
        if (!stack.reserve(3)) {
            throw new ScriptError(
                    "stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)");
        }
    }

    private long read(int size) {
        return Bytes.readBinary(packed, skip(size), size, true);
    }

    private int skip(long length) {
        if (length > packed.length() - at) {
            throw new ScriptError("Missing bytes in input.");
        }
        at += (int) length;
        return at - (int) length;
    }
}
