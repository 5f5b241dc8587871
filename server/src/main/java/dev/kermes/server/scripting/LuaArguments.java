package dev.kermes.server.scripting;

import dev.kermes.protocol.Slice;
import dev.kermes.server.scripting.Stack.LuaType;
import party.iroiro.luajava.lua51.Lua51Natives;

/** What a script passed to a function written in Java, counted from 1. Bad ones are refused in Lua's own words. */
final class LuaArguments {
    private final Lua51Natives c;
    private final Stack stack;
    private String function = "";
    private long caller;
    private int count;

    LuaArguments(Lua51Natives c, Stack stack) {
        this.c = c;
        this.stack = stack;
    }

    void set(String function, long caller) {
        this.function = function;
        this.caller = caller;
        count = c.lua_gettop(caller);
    }

    int count() {
        return count;
    }

    /** Pushes the argument, or nil if there are fewer, and returns its type. */
    LuaType push(int position) {
        if (position > count) {
            stack.pushNil();
            return LuaType.NONE;
        }
        c.lua_pushvalue(caller, position);
        c.lua_xmove(caller, stack.thread, 1);
        return stack.type(-1);
    }

    /** Moves them all to the stack, after which only their count is left here. */
    void takeAll() {
        c.lua_xmove(caller, stack.thread, count);
    }

    boolean isGiven(int position) {
        return position <= count && c.lua_isnil(caller, position) == 0;
    }

    boolean isNumeric(int position) {
        return position <= count && c.lua_isnumber(caller, position) != 0;
    }

    /** Whether it is a string or a number. */
    boolean isText(int position) {
        return position <= count && c.lua_isstring(caller, position) != 0;
    }

    double number(int position) {
        if (!isNumeric(position)) {
            throw unexpected(position, LuaType.NUMBER);
        }
        return c.lua_tonumber(caller, position);
    }

    long integer(int position, long fallback) {
        return isGiven(position) ? (long) number(position) : fallback;
    }

    Slice string(int position) {
        if (!isText(position)) {
            throw unexpected(position, LuaType.STRING);
        }
        push(position);
        Slice bytes = stack.string(-1);
        stack.pop(1);
        return bytes;
    }

    ScriptError bad(int position, String complaint) {
        return new ScriptError("bad argument #" + position + " to '" + function + "' (" + complaint + ")");
    }

    private ScriptError unexpected(int position, LuaType wanted) {
        return bad(position, wanted.label() + " expected, got " + push(position).label());
    }
}
