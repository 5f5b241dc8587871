package dev.kermes.server.scripting;

import static dev.kermes.server.scripting.Bytecode.CALL;
import static dev.kermes.server.scripting.Bytecode.EQ;
import static dev.kermes.server.scripting.Bytecode.FIRST_CONSTANT;
import static dev.kermes.server.scripting.Bytecode.GETGLOBAL;
import static dev.kermes.server.scripting.Bytecode.GETTABLE;
import static dev.kermes.server.scripting.Bytecode.JMP;
import static dev.kermes.server.scripting.Bytecode.LOADBOOL;
import static dev.kermes.server.scripting.Bytecode.LOADK;
import static dev.kermes.server.scripting.Bytecode.LOADNIL;
import static dev.kermes.server.scripting.Bytecode.MOVE;
import static dev.kermes.server.scripting.Bytecode.NOT;
import static dev.kermes.server.scripting.Bytecode.RETURN;
import static dev.kermes.server.scripting.Bytecode.TAILCALL;
import static dev.kermes.server.scripting.Bytecode.TEST;
import static dev.kermes.server.scripting.Bytecode.TESTSET;
import static dev.kermes.server.scripting.Bytecode.a;
import static dev.kermes.server.scripting.Bytecode.b;
import static dev.kermes.server.scripting.Bytecode.c;
import static dev.kermes.server.scripting.Bytecode.distance;
import static dev.kermes.server.scripting.Bytecode.operation;
import static dev.kermes.server.scripting.Bytecode.wide;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.protocol.resp.Request;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs the scripts that only call commands and compare the replies, as those of most locks do. For these, crossing
 * between Java and C would cost more than all the rest, so Lua compiles them and Java follows the bytecode.
 *
 * <p>A script is plain if it has nothing but constants, locals, {@code KEYS[n]}, {@code ARGV[n]}, {@code redis.call},
 * {@code ==}, {@code ~=}, {@code and}, {@code or}, {@code not}, {@code if} and {@code return}. None of those can loop,
 * run a metamethod or fail, apart from {@code redis.call}, which is the same code either way. So no script can tell
 * where it ran.
 */
final class PlainScripts {
    /** A reply that Lua would hold as a table, kept as it came. A plain script cannot look inside. */
    static final class Table {
        final Slice reply;

        private Table(Slice reply) {
            this.reply = reply;
        }
    }

    static final int LONGEST_SOURCE = 4096;

    private static final Slice KEYS = Slice.of("KEYS");
    private static final Slice ARGV = Slice.of("ARGV");
    private static final Slice REDIS = Slice.of("redis");
    private static final Slice CALL_NAME = Slice.of("call");
    private static final Object CALL_FUNCTION = new Object();

    /** All registers together hold less than the least that a script may have, if no reply is longer. */
    private static final int SHORT_REPLY = 4096;

    private final RedisCall caller;
    private final ScriptWatchdog watchdog;
    private int line;

    PlainScripts(RedisCall caller, ScriptWatchdog watchdog) {
        this.caller = caller;
        this.watchdog = watchdog;
    }

    static boolean isPlain(Bytecode script) {
        int[] code = script.code;
        // For each register, where redis.call was put in it; for each instruction, the first jump that lands there.
        int[] loadedAt = new int[script.registers];
        int[] jumpedFrom = new int[code.length + 1];
        Arrays.fill(loadedAt, -1);
        Arrays.fill(jumpedFrom, code.length);
        for (int at = 0; at < code.length; at++) {
            int a = a(code[at]);
            switch (operation(code[at])) {
                case EQ, TEST, RETURN -> {}
                case MOVE, LOADK, LOADBOOL, NOT, TESTSET -> loadedAt[a] = -1;
                case LOADNIL -> Arrays.fill(loadedAt, a, b(code[at]) + 1, -1);
                case JMP -> {
                    int target = at + 1 + distance(code[at]);
                    if (target <= at) {
                        return false;
                    }
                    jumpedFrom[target] = Math.min(jumpedFrom[target], at);
                }
                case GETGLOBAL -> {
                    if (jumpedFrom[at + 1] < at || !isKnownLookup(script, code[at], code[at + 1])) {
                        return false;
                    }
                    loadedAt[a] = -1;
                    loadedAt[a(code[at + 1])] = REDIS.equals(script.constants[wide(code[at])]) ? at : -1;
                    at++;
                }
                case CALL, TAILCALL -> {
                    int loaded = loadedAt[a];
                    if (loaded < 0
                            || Arrays.stream(jumpedFrom, loaded + 1, at + 1).anyMatch(from -> from < loaded)) {
                        return false;
                    }
                    Arrays.fill(loadedAt, a, loadedAt.length, -1);
                }
                default -> {
                    return false;
                }
            }
        }
        return true;
    }

    /** Returns null, a Boolean, a Double, a Slice or a {@link Table}. Throws what {@code redis.call} throws. */
    @Nullable
    Object run(Bytecode script, Request request, int keyCount) {
        @Nullable Object[] registers = new Object[script.registers];
        int top = 0;
        for (int at = 0; ; at++) {
            int instruction = script.code[at];
            int a = a(instruction);
            int b = b(instruction);
            int c = c(instruction);
            switch (operation(instruction)) {
                case MOVE -> registers[a] = registers[b];
                case LOADK -> registers[a] = script.constants[wide(instruction)];
                case LOADNIL -> Arrays.fill(registers, a, b + 1, null);
                case NOT -> registers[a] = !isTrue(registers[b]);
                case JMP -> at += distance(instruction);
                case TEST -> at += isTrue(registers[a]) == (c != 0) ? 0 : 1;
                case EQ ->
                    at += areEqual(operand(script, registers, b), operand(script, registers, c)) == (a != 0) ? 0 : 1;
                case LOADBOOL -> {
                    registers[a] = b != 0;
                    at += c;
                }
                case TESTSET -> {
                    if (isTrue(registers[b]) == (c != 0)) {
                        registers[a] = registers[b];
                    } else {
                        at++;
                    }
                }
                case GETGLOBAL -> {
                    int lookup = script.code[++at];
                    boolean isKey = KEYS.equals(script.constants[wide(instruction)]);
                    registers[a(lookup)] = operand(script, registers, c(lookup)) instanceof Double position
                            ? word(request, isKey ? 3 : 3 + keyCount, isKey ? 3 + keyCount : request.count(), position)
                            : CALL_FUNCTION;
                }
                case CALL, TAILCALL -> {
                    // A count of 0 stands for all up to the result of the call before.
                    line = script.lines[at];
                    registers[a] = call(registers, a + 1, b == 0 ? top : a + b);
                    top = a + 1;
                    Arrays.fill(registers, top, registers.length, null);
                }
                default -> {
                    Object result = b == 1 ? null : registers[a];
                    return CALL_FUNCTION.equals(result) ? null : result;
                }
            }
        }
    }

    /** The line of the latest call. */
    int line() {
        return line;
    }

    private static boolean isKnownLookup(Bytecode script, int global, int lookup) {
        if (operation(lookup) != GETTABLE || b(lookup) != a(global) || c(lookup) < FIRST_CONSTANT) {
            return false;
        }
        Object table = script.constants[wide(global)];
        Object key = script.constants[c(lookup) - FIRST_CONSTANT];
        return key instanceof Double
                ? KEYS.equals(table) || ARGV.equals(table)
                : REDIS.equals(table) && CALL_NAME.equals(key);
    }

    private static @Nullable Object operand(Bytecode script, @Nullable Object[] registers, int operand) {
        return operand < FIRST_CONSTANT ? registers[operand] : script.constants[operand - FIRST_CONSTANT];
    }

    private static @Nullable Slice word(Request request, int first, int end, double position) {
        boolean exists = position >= 1 && position <= end - first && position == Math.rint(position);
        return exists ? request.argument(first + (int) position - 1) : null;
    }

    private static boolean isTrue(@Nullable Object value) {
        return value instanceof Boolean truth ? truth : value != null;
    }

    private static boolean areEqual(@Nullable Object left, @Nullable Object right) {
        return (left instanceof Double x && right instanceof Double y)
                ? x.doubleValue() == y.doubleValue()
                : Objects.equals(left, right);
    }

    private Object call(@Nullable Object[] registers, int first, int end) {
        caller.begin(end - first);
        for (int i = first; i < end; i++) {
            if (registers[i] instanceof Slice word) {
                caller.add(word);
            } else if (registers[i] instanceof Double number) {
                caller.add(number);
            } else {
                throw RedisCall.badArgument();
            }
        }
        ByteQueue queue = caller.run();
        if (queue.size() > SHORT_REPLY) {
            watchdog.requireRoom(queue.size()
                    + Arrays.stream(registers).mapToLong(PlainScripts::bytesOf).sum());
        }
        byte[] reply = new byte[Math.toIntExact(queue.size())];
        queue.moveTo(reply);
        return valueOf(Slice.of(reply));
    }

    /** A plain script cannot ask for RESP3. */
    private static Object valueOf(Slice reply) {
        byte type = reply.at(0);
        if ((type == '$' || type == '*') && reply.at(1) == '-') {
            return false;
        }
        int lineEnd = 1;
        while (reply.at(lineEnd) != '\r') {
            lineEnd++;
        }
        return switch (type) {
            case ':' -> Double.valueOf((double) Integers.parse(reply.part(1, lineEnd)));
            case '$' -> reply.part(lineEnd + 2, reply.length() - 2);
            default -> new Table(reply);
        };
    }

    private static long bytesOf(@Nullable Object value) {
        return value instanceof Table table ? table.reply.length() : value instanceof Slice text ? text.length() : 0;
    }
}
