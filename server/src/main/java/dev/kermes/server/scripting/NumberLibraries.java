package dev.kermes.server.scripting;

import java.util.HexFormat;
import java.util.Locale;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

/** The {@code bit} table, which works on 32 bits, and the random numbers of {@code math}. */
final class NumberLibraries {
    /** Adding this rounds a number, and leaves its low 32 bits at the end of the double. */
    private static final double ROUNDER = 0x1.8p52;

    private NumberLibraries() {}

    static void defineBit(LuaInterpreter lua) {
        unary(lua, "tobit", bits -> bits);
        unary(lua, "bnot", bits -> ~bits);
        unary(lua, "bswap", Integer::reverseBytes);
        fold(lua, "band", (left, right) -> left & right);
        fold(lua, "bor", (left, right) -> left | right);
        fold(lua, "bxor", (left, right) -> left ^ right);
        shift(lua, "lshift", (bits, places) -> bits << places);
        shift(lua, "rshift", (bits, places) -> bits >>> places);
        shift(lua, "arshift", (bits, places) -> bits >> places);
        shift(lua, "rol", Integer::rotateLeft);
        shift(lua, "ror", Integer::rotateRight);
        lua.define("tohex", arguments -> {
            int bits = bits(arguments, 1);
            long digits = arguments.count() < 2 ? 8 : bits(arguments, 2);
            String hex = HexFormat.of().toHexDigits(bits, (int) Math.min(Math.abs(digits), 8));
            lua.stack.push(digits < 0 ? hex.toUpperCase(Locale.ROOT) : hex);
            return 1;
        });
    }

    /** Lua's own generator is one for the whole process. This one gives Redis's numbers for a seed. */
    static void defineRandom(LuaInterpreter lua, Rand48 generator) {
        lua.define("randomseed", arguments -> {
            generator.seed((int) (long) arguments.number(1));
            return 0;
        });
        lua.define("random", arguments -> {
            double fraction = generator.nextFraction();
            int count = arguments.count();
            if (count == 0) {
                return answer(lua, fraction);
            }
            if (count > 2) {
                throw new ScriptError("wrong number of arguments");
            }
            int low = count == 1 ? 1 : (int) (long) arguments.number(1);
            int high = (int) (long) arguments.number(count);
            if (low > high) {
                throw arguments.bad(count, "interval is empty");
            }
            return answer(lua, Math.floor(fraction * (1.0 + high - low)) + low);
        });
    }

    private static void unary(LuaInterpreter lua, String name, IntUnaryOperator operator) {
        lua.define(name, arguments -> answer(lua, operator.applyAsInt(bits(arguments, 1))));
    }

    private static void shift(LuaInterpreter lua, String name, IntBinaryOperator operator) {
        lua.define(name, arguments -> answer(lua, operator.applyAsInt(bits(arguments, 1), bits(arguments, 2))));
    }

    private static void fold(LuaInterpreter lua, String name, IntBinaryOperator operator) {
        lua.define(name, arguments -> {
            int result = bits(arguments, 1);
            for (int position = 2; position <= arguments.count(); position++) {
                result = operator.applyAsInt(result, bits(arguments, position));
            }
            return answer(lua, result);
        });
    }

    private static int bits(LuaArguments arguments, int position) {
        return (int) Double.doubleToRawLongBits(arguments.number(position) + ROUNDER);
    }

    private static int answer(LuaInterpreter lua, double number) {
        lua.stack.pushNumber(number);
        return 1;
    }
}
