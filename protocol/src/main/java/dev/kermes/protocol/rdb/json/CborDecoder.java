package dev.kermes.protocol.rdb.json;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.Bytes;
import dev.kermes.protocol.json.InvalidJsonException;
import dev.kermes.protocol.json.JsonDecoder;
import dev.kermes.protocol.json.JsonNumbers;
import dev.kermes.protocol.json.JsonParser;
import dev.kermes.protocol.json.JsonSink;
import dev.kermes.protocol.json.Utf8Check;
import org.jspecify.annotations.Nullable;

/** Reads the CBOR (RFC 8949) that RedisJSON writes: definite lengths, and arrays of numbers as RFC 8746 packs them. */
final class CborDecoder implements JsonDecoder {
    private static final int UNSIGNED = 0;
    private static final int NEGATIVE = 1;
    private static final int BYTES = 2;
    private static final int TEXT = 3;
    private static final int ARRAY = 4;
    private static final int MAP = 5;
    private static final int TAG = 6;

    // The low bits of an item's first byte. From the first of these on, the argument follows in 1, 2, 4 or 8 bytes.
    private static final int FIRST_WIDE = 24;
    private static final int LAST_WIDE = 27;
    private static final int FALSE = 20;
    private static final int TRUE = 21;
    private static final int NULL = 22;

    /** The kinds of packed arrays, all little-endian. The last is the module's own. */
    private enum Packing {
        U8(64, 1),
        U16(69, 2),
        U32(70, 4),
        U64(71, 8),
        I8(72, 1),
        I16(77, 2),
        I32(78, 4),
        I64(79, 8),
        F16(84, 2),
        F32(85, 4),
        F64(86, 8),
        BF16(0x10000, 2);

        final int tag;
        final int width;

        Packing(int tag, int width) {
            this.tag = tag;
            this.width = width;
        }

        static Packing of(long tag) {
            for (Packing packing : values()) {
                if (packing.tag == tag) {
                    return packing;
                }
            }
            throw new InvalidJsonException("unknown CBOR tag " + Long.toUnsignedString(tag));
        }

        Slice spell(long bits) {
            int spare = Long.SIZE - Byte.SIZE * width;
            return switch (this) {
                case U8, U16, U32, U64 -> Slice.of(Long.toUnsignedString(bits));
                case I8, I16, I32, I64 -> Slice.of(bits << spare >> spare);
                case F16 -> spell(half((int) bits));
                case F32 -> spell(Float.intBitsToFloat((int) bits));
                case F64 -> spell(Double.longBitsToDouble(bits));
                case BF16 -> spell(Float.intBitsToFloat((int) bits << 16));
            };
        }

        private static Slice spell(double value) {
            return Double.isFinite(value) ? JsonNumbers.spell(value) : Slice.of("null");
        }

        private static double half(int bits) {
            int exponent = bits >> 10 & 31;
            double significand = (bits & 1023) + (exponent == 0 ? 0 : 1024);
            double size = exponent == 31 ? Double.NaN : Math.scalb(significand, Math.max(exponent, 1) - 25);
            return bits >> 15 == 0 ? size : -size;
        }
    }

    private final JsonSink sink;
    private final Utf8Check utf8 = new Utf8Check();
    private final Bytes name = new Bytes(32);

    /** By depth, the items that are still to come, with two for each member of a map. */
    private final long[] missing = new long[JsonSink.MAX_DEPTH + 1];

    private final boolean[] inMap = new boolean[JsonSink.MAX_DEPTH + 1];
    private int depth;

    // The item that is being read.
    private int first;
    private long argument;
    private int missingArgumentBytes;
    private long missingContentBytes;
    private @Nullable Packing packing;

    CborDecoder(JsonSink sink) {
        this.sink = sink;
        missing[0] = 1;
    }

    @Override
    public void feed(Slice piece) {
        for (int at = 0; at < piece.length(); ) {
            if (missingContentBytes == 0) {
                readHead(piece.at(at++) & 0xff);
            } else if (packing != null) {
                readPacked(packing, piece.at(at++) & 0xff);
            } else {
                int length = (int) Math.min(missingContentBytes, piece.length() - at);
                readText(piece.part(at, at + length));
                at += length;
            }
        }
    }

    @Override
    public void finish() {
        check(missing[0] == 0, "the CBOR ends early");
    }

    private void readHead(int b) {
        if (missingArgumentBytes > 0) {
            argument = argument << Byte.SIZE | b;
            missingArgumentBytes--;
        } else {
            int low = b & 31;
            check(missing[0] > 0, "bytes follow the CBOR");
            check(low <= LAST_WIDE, "a CBOR item has no length");
            first = b;
            argument = low < FIRST_WIDE ? low : 0;
            missingArgumentBytes = low < FIRST_WIDE ? 0 : 1 << (low - FIRST_WIDE);
        }
        if (missingArgumentBytes == 0) {
            beginItem(first >> 5);
        }
    }

    private void beginItem(int major) {
        check(!isAtName() || major == TEXT, "a CBOR map has a key that is not text");
        check((packing != null) == (major == BYTES), "CBOR bytes and a tag do not come together");
        check(argument >= 0 || major == UNSIGNED || major > TAG, "a CBOR length or integer is out of range");
        switch (major) {
            case UNSIGNED -> literal(Packing.U64.spell(argument));
            case NEGATIVE -> literal(Slice.of(~argument));
            case TEXT -> {
                missingContentBytes = argument;
                readText(new Slice());
            }
            case TAG -> packing = Packing.of(argument);
            case BYTES, ARRAY, MAP -> beginContainer(major == MAP);
            default -> literal(simpleValue(first & 31));
        }
    }

    private Slice simpleValue(int low) {
        return switch (low) {
            case FALSE -> Slice.of("false");
            case TRUE -> Slice.of("true");
            case NULL -> Slice.of("null");
            case FIRST_WIDE + 1 -> Packing.F16.spell(argument);
            case FIRST_WIDE + 2 -> Packing.F32.spell(argument);
            case FIRST_WIDE + 3 -> Packing.F64.spell(argument);
            default -> throw new InvalidJsonException("unknown CBOR value");
        };
    }

    private void beginContainer(boolean map) {
        check(depth < JsonSink.MAX_DEPTH, JsonParser.TOO_DEEP);
        check(
                argument <= Long.MAX_VALUE / 2 && (packing == null || argument % packing.width == 0),
                "a CBOR length is impossible");
        sink.begin(map);
        inMap[++depth] = map;
        missing[depth] = packing != null ? argument / packing.width : map ? 2 * argument : argument;
        missingContentBytes = packing != null ? argument : 0;
        argument = 0;
        closeFull();
    }

    private void readPacked(Packing kind, long b) {
        long index = -missingContentBytes-- & (kind.width - 1);
        argument |= b << (Byte.SIZE * index);
        if (index == kind.width - 1) {
            literal(kind.spell(argument));
            argument = 0;
        }
    }

    private void readText(Slice piece) {
        missingContentBytes -= piece.length();
        boolean last = missingContentBytes == 0;
        check(utf8.accepts(piece) && (!last || utf8.isBetweenCharacters()), "a string is not UTF-8");
        if (!isAtName()) {
            sink.string(piece, last);
        } else {
            name.add(piece);
            if (last) {
                sink.name(name.from(0));
                name.setLength(0);
            }
        }
        if (last) {
            endItem();
        }
    }

    private boolean isAtName() {
        return inMap[depth] && missing[depth] % 2 == 0;
    }

    private void literal(Slice text) {
        sink.literal(text);
        endItem();
    }

    private void endItem() {
        missing[depth]--;
        closeFull();
    }

    private void closeFull() {
        while (depth > 0 && missing[depth] == 0) {
            sink.end(inMap[depth--]);
            missing[depth]--;
            packing = null;
        }
    }

    private static void check(boolean holds, String complaint) {
        if (!holds) {
            throw new InvalidJsonException(complaint);
        }
    }
}
