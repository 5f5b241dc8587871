package dev.kermes.server.scripting;

import dev.kermes.server.scripting.Stack.LuaType;
import java.util.List;
import java.util.function.Consumer;

/** One {@code cjson} table: its functions, and the settings that they share. */
final class JsonLibrary {
    /** What a switch can be set to. */
    enum Switch {
        OFF,
        ON,
        /** Only for numbers that JSON lacks, when encoding. */
        NULL
    }

    private static final List<String> SWITCH_WORDS = List.of("off", "on", "null");

    Switch sparseAsObject = Switch.OFF;
    int sparseRatio = 2;
    int sparseSafe = 10;
    int encodeDepth = 1000;
    int decodeDepth = 1000;
    int precision = 14;
    Switch encodeInvalid = Switch.OFF;
    Switch decodeInvalid = Switch.ON;

    /** Scripts may set it, and it changes no result. */
    private Switch keepBuffer = Switch.ON;

    private final LuaInterpreter lua;
    private final Stack stack;

    JsonLibrary(LuaInterpreter lua) {
        this.lua = lua;
        stack = lua.stack;
    }

    void define() {
        lua.define("encode", arguments -> {
            LuaType type = only(arguments).push(1);
            stack.push(new JsonEncoder(stack, this, new Bytes(lua.watchdog)).encode(type));
            return 1;
        });
        lua.define("decode", arguments -> {
            new JsonDecoder(stack, this, only(arguments).string(1), new Bytes(lua.watchdog)).decode();
            return 1;
        });
        lua.define("new", arguments -> {
            stack.pushTable(0);
            new JsonLibrary(lua).define();
            return 1;
        });
        option("encode_max_depth", 1, given -> encodeDepth = integer(given, 1, encodeDepth, 1, Integer.MAX_VALUE));
        option("decode_max_depth", 1, given -> decodeDepth = integer(given, 1, decodeDepth, 1, Integer.MAX_VALUE));
        option("encode_number_precision", 1, given -> precision = integer(given, 1, precision, 1, 14));
        option("encode_keep_buffer", 1, given -> keepBuffer = choice(given, keepBuffer, Switch.ON));
        option("encode_invalid_numbers", 1, given -> encodeInvalid = choice(given, encodeInvalid, Switch.NULL));
        option("decode_invalid_numbers", 1, given -> decodeInvalid = choice(given, decodeInvalid, Switch.ON));
        option("encode_sparse_array", 3, given -> {
            sparseAsObject = choice(given, sparseAsObject, Switch.ON);
            sparseRatio = integer(given, 2, sparseRatio, 0, Integer.MAX_VALUE);
            sparseSafe = integer(given, 3, sparseSafe, 0, Integer.MAX_VALUE);
        });
        stack.pushNull();
        stack.setField("null");
        stack.push("cjson");
        stack.setField("_NAME");
        stack.push("2.1.0");
        stack.setField("_VERSION");
    }

    private static LuaArguments only(LuaArguments arguments) {
        if (arguments.count() != 1) {
            throw arguments.bad(1, "expected 1 argument");
        }
        return arguments;
    }

    /** Such a function sets the values that it is given, and returns them all. */
    private void option(String name, int count, Consumer<LuaArguments> update) {
        lua.define(name, arguments -> {
            if (arguments.count() > count) {
                throw arguments.bad(count + 1, "found too many arguments");
            }
            update.accept(arguments);
            return count;
        });
    }

    private int integer(LuaArguments arguments, int position, int current, int min, int max) {
        long value = arguments.integer(position, current);
        if (value < min || value > max) {
            throw arguments.bad(1, "expected integer between " + min + " and " + max);
        }
        stack.pushNumber((double) value);
        return (int) value;
    }

    private Switch choice(LuaArguments arguments, Switch current, Switch last) {
        Switch value = current;
        if (arguments.push(1) == LuaType.BOOLEAN) {
            value = stack.isTrue(-1) ? Switch.ON : Switch.OFF;
        } else if (arguments.isGiven(1)) {
            String word = arguments.string(1).toString();
            if (!SWITCH_WORDS.contains(word) || (word.equals("null") && last != Switch.NULL)) {
                throw arguments.bad(1, "invalid option '" + word + "'");
            }
            value = Switch.values()[SWITCH_WORDS.indexOf(word)];
        }
        stack.pop(1);
        if (value == Switch.NULL) {
            stack.push("null");
        } else {
            stack.pushBoolean(value == Switch.ON);
        }
        return value;
    }
}
