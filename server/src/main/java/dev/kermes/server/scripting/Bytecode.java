package dev.kermes.server.scripting;

import dev.kermes.protocol.Slice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** A function as Lua 5.1 has compiled it on this machine. It only ever comes from our own interpreter. */
final class Bytecode {
    // The operations that plain scripts use, by their numbers in Lua.
    static final int MOVE = 0;
    static final int LOADK = 1;
    static final int LOADBOOL = 2;
    static final int LOADNIL = 3;
    static final int GETGLOBAL = 5;
    static final int GETTABLE = 6;
    static final int NOT = 19;
    static final int JMP = 22;
    static final int EQ = 23;
    static final int TEST = 26;
    static final int TESTSET = 27;
    static final int CALL = 28;
    static final int TAILCALL = 29;
    static final int RETURN = 30;

    /** From here on, an operand that may be either names a constant and not a register. */
    static final int FIRST_CONSTANT = 256;

    private static final int HEADER_BYTES = 12;
    private static final int SIZE_T_IN_HEADER = 8;
    private static final int BOOLEAN = 1;
    private static final int NUMBER = 3;
    private static final int STRING = 4;

    final int registers;
    final int[] code;

    /** Each is null, a Boolean, a Double or a Slice. */
    final @Nullable Object[] constants;

    /** The source line of each instruction; none if the function has others inside it. */
    final int[] lines;

    Bytecode(ByteBuffer dump) {
        dump.order(ByteOrder.nativeOrder()).position(HEADER_BYTES);
        string(dump); // The source's name, before its two line numbers and three counts.
        registers = dump.position(dump.position() + 2 * Integer.BYTES + 3).get() & 0xff;
        code = integers(dump);
        constants = new Object[dump.getInt()];
        for (int i = 0; i < constants.length; i++) {
            constants[i] = switch (dump.get()) {
                case BOOLEAN -> Boolean.valueOf(dump.get() != 0);
                case NUMBER -> Double.valueOf(dump.getDouble());
                case STRING -> string(dump);
                default -> null;
            };
        }
        lines = dump.getInt() == 0 ? integers(dump) : new int[0];
    }

    static int operation(int instruction) {
        return instruction & 0x3f;
    }

    static int a(int instruction) {
        return (instruction >>> 6) & 0xff;
    }

    static int b(int instruction) {
        return instruction >>> 23;
    }

    static int c(int instruction) {
        return (instruction >>> 14) & 0x1ff;
    }

    /** B and C as one operand. */
    static int wide(int instruction) {
        return instruction >>> 14;
    }

    /** How many instructions a jump passes over. */
    static int distance(int instruction) {
        return wide(instruction) - 0x1ffff;
    }

    private static int[] integers(ByteBuffer dump) {
        int[] numbers = new int[dump.getInt()];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = dump.getInt();
        }
        return numbers;
    }

    /** Its length counts a NUL at the end. */
    private static Slice string(ByteBuffer dump) {
        byte[] bytes = new byte[dump.get(SIZE_T_IN_HEADER) == Long.BYTES ? (int) dump.getLong() : dump.getInt()];
        dump.get(bytes);
        return Slice.of(bytes).part(0, Math.max(bytes.length - 1, 0));
    }
}
