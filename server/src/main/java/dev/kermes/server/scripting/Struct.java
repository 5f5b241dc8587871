package dev.kermes.server.scripting;

import dev.kermes.protocol.Slice;

/** One run of a function of the {@code struct} table. Sizes are those of a 64-bit, little-endian machine. */
final class Struct {
    private static final int LARGEST_INTEGER = 32;

    private final Stack stack;
    private final LuaArguments arguments;
    private final Slice format;
    private int at;
    private boolean bigEndian;
    private int alignment = 1;

    // The field that was read last. A string of no fixed size has size 0.
    private char code;
    private int size;

    private Struct(Stack stack, LuaArguments arguments) {
        this.stack = stack;
        this.arguments = arguments;
        format = arguments.string(1);
    }

    static void defineLibrary(LuaInterpreter lua) {
        lua.define("pack", given -> new Struct(lua.stack, given).pack(new Bytes(lua.watchdog)));
        lua.define("unpack", given -> new Struct(lua.stack, given).unpack());
        lua.define("size", given -> new Struct(lua.stack, given).size());
    }

    private int pack(Bytes out) {
        int position = 2;
        while (nextField()) {
            out.addBinary(0, padding(out.length()), false);
            switch (code) {
                case 'x' -> out.add(0);
                case 's' -> out.add(arguments.string(position++)).add(0);
                case 'c' -> {
                    Slice text = arguments.string(position++);
                    if (text.length() < size) {
                        throw arguments.bad(position, "string too short");
                    }
                    out.add(size == 0 ? text : text.part(0, size));
                }
                default -> out.addBinary(bits(arguments.number(position++)), size, bigEndian);
            }
        }
        stack.push(out.slice());
        return 1;
    }

    private int unpack() {
        Slice data = arguments.string(2);
        long offset = arguments.integer(3, 1) - 1;
        if (offset == -1) {
            throw arguments.bad(3, "offset must be 1 or greater");
        }
        int floor = stack.top();
        while (nextField()) {
            if (!stack.reserve(1)) {
                throw new ScriptError("stack overflow (too many results)");
            }
            offset += padding(offset);
            if (code == 'c' && size == 0) {
                if (stack.top() == floor || !stack.isNumeric(-1)) {
                    throw new ScriptError("format 'c0' needs a previous size");
                }
                size = (int) stack.number(-1);
                stack.pop(1);
            }
            if (offset < 0 || size < 0 || offset > data.length() - size) {
                throw arguments.bad(2, "data string too short");
            }
            offset += pushField(data.part((int) offset, data.length()));
        }
        stack.pushNumber(offset + 1.0);
        return stack.top() - floor;
    }

    private int size() {
        long total = 0;
        while (nextField()) {
            if (code == 's' || (code == 'c' && size == 0)) {
                throw arguments.bad(1, "option '" + (code == 's' ? "s" : "c0") + "' has no fixed size");
            }
            total += (long) padding(total) + size;
        }
        stack.pushNumber((double) total);
        return 1;
    }

    /** Returns how many bytes the field takes. */
    private int pushField(Slice data) {
        if (code == 's') {
            for (int end = 0; end < data.length(); end++) {
                if (data.at(end) == 0) {
                    stack.push(data.part(0, end));
                    return end + 1;
                }
            }
            throw new ScriptError("unfinished string in data");
        }
        if (code == 'c') {
            stack.push(data.part(0, size));
        } else if (code != 'x') {
            stack.pushNumber(number(Bytes.readBinary(data, 0, size, bigEndian)));
        }
        return size;
    }

    private long bits(double number) {
        return switch (code) {
            case 'f' -> Float.floatToRawIntBits((float) number);
            case 'd' -> Double.doubleToRawLongBits(number);
            default -> number >= 0x1p63 ? (long) (number - 0x1p63) | Long.MIN_VALUE : (long) number;
        };
    }

    private double number(long bits) {
        int unused = Math.max(0, Long.SIZE - Byte.SIZE * size);
        return switch (code) {
            case 'f' -> Float.intBitsToFloat((int) bits);
            case 'd' -> Double.longBitsToDouble(bits);
            case 'b', 'h', 'l', 'i' -> (double) (bits << unused >> unused);
            default -> bits >= 0 ? (double) bits : 2.0 * (double) (bits >>> 1 | (bits & 1));
        };
    }

    private int padding(long offset) {
        int mask = Math.min(size, alignment) - 1;
        return size == 0 || code == 'c' ? 0 : (int) (mask + 1 - (offset & mask)) & mask;
    }

    /** Reads on to the next field, and obeys the options before it. Returns false at the end. */
    private boolean nextField() {
        while (at < format.length() && format.at(at) != 0) {
            code = (char) (format.at(at++) & 0xff);
            switch (code) {
                case ' ' -> {}
                case '<', '>' -> bigEndian = code == '>';
                case '!' -> {
                    alignment = count(Long.BYTES);
                    if (Integer.bitCount(alignment) != 1) {
                        throw new ScriptError("alignment " + alignment + " is not a power of 2");
                    }
                }
                default -> {
                    size = fieldSize();
                    return true;
                }
            }
        }
        return false;
    }

    private int fieldSize() {
        return switch (code) {
            case 's' -> 0;
            case 'b', 'B', 'x' -> 1;
            case 'h', 'H' -> Short.BYTES;
            case 'f' -> Float.BYTES;
            case 'l', 'L', 'T', 'd' -> Long.BYTES;
            case 'c' -> count(1);
            case 'i', 'I' -> {
                int bytes = count(Integer.BYTES);
                if (bytes > LARGEST_INTEGER) {
                    throw new ScriptError("integral size " + bytes + " is larger than limit of " + LARGEST_INTEGER);
                }
                yield bytes;
            }
            default -> throw arguments.bad(1, "invalid format option '" + code + "'");
        };
    }

    private int count(int fallback) {
        int start = at;
        long count = 0;
        while (at < format.length() && format.at(at) >= '0' && format.at(at) <= '9') {
            count = count * 10 + format.at(at++) - '0';
            if (count > Integer.MAX_VALUE) {
                throw new ScriptError("integral size overflow");
            }
        }
        return at == start ? fallback : (int) count;
    }
}
