package dev.kermes.server.scripting;

import static party.iroiro.luajava.lua51.Lua51Consts.LUA_REGISTRYINDEX;

import dev.kermes.protocol.Resources;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.scripting.Stack.LuaType;
import dev.kermes.server.scripting.Stack.Word;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import party.iroiro.luajava.JFunction;
import party.iroiro.luajava.Lua;
import party.iroiro.luajava.lua51.Lua51;
import party.iroiro.luajava.lua51.Lua51Natives;

/** One Lua state, with the sandbox set up in it. */
final class LuaInterpreter implements AutoCloseable {
    /** A function written in Java. It pushes its results and returns their count, or throws {@link ScriptError}. */
    interface Builtin {
        int call(LuaArguments arguments);
    }

    /** How a script ended badly: an error reply, and if it is known the place, as in {@code @user_script:3}. */
    record Failure(String error, @Nullable String place) {}

    private static final int BYTECODE_MARK = 0x1b;
    private static final int RAISE = -1;

    /** The place of the error handler on the main thread's stack. */
    private static final int HANDLER = 2;

    final Stack stack;
    final ScriptWatchdog watchdog;

    private final Lua51 lua = NativeLua.newState();
    private final Lua51Natives c = (Lua51Natives) lua.getLuaNatives();
    private final long main = lua.getPointer();
    private final LuaArguments arguments;
    private final Slice view = new Slice();

    // Places on the stack of what sandbox.lua returns.
    private final int environment;
    private final int globals;
    private final int locate;
    private final int restrict;

    /** The top of the stack while nothing is being worked on. */
    private int floor;

    /** {@code libraries} sets the fields of the table on the stack, which sandbox.lua gets as {@code host}. */
    LuaInterpreter(ScriptWatchdog watchdog, Consumer<LuaInterpreter> libraries) {
        this.watchdog = watchdog;
        for (String library : List.of("", "string", "table", "math", "os", "debug")) {
            c.luaJ_openlib(main, library);
        }
        c.lua_settop(main, 0);
        stack = new Stack(c, c.lua_newthread(main), watchdog);
        arguments = new LuaArguments(c, stack);
        environment = stack.top() + 1;
        globals = environment + 1;
        locate = environment + 2;
        restrict = environment + 3;
        loadOwn("sandbox.lua");
        stack.pushTable(0);
        libraries.accept(this);
        loadOwn("patterns.lua");
        c.lua_pushthread(main);
        c.lua_xmove(main, stack.thread, 1);
        check(c.lua_pcall(stack.thread, 3, 5, 0));
        c.lua_xmove(stack.thread, main, 1);
        floor = stack.top();
    }

    /** Sets a field of the table on the stack. */
    void define(String name, Builtin builtin) {
        c.luaJ_pushfunction(stack.thread, (JFunction) caller -> serve(caller, name, builtin));
        stack.setField(name);
    }

    /** Sets a field of the table on the stack to a new table, which {@code fields} fills. */
    void defineTable(String name, Runnable fields) {
        stack.pushTable(0);
        fields.run();
        stack.setField(name);
    }

    /** Returns the function, kept as by {@link Stack#keep}, or throws the compiler's complaint. */
    int compile(Slice source, String name) {
        if (source.length() > 0 && source.at(0) == BYTECODE_MARK) {
            throw new ScriptError(name + ":1: unexpected symbol near 'char(27)'");
        }
        try {
            if (stack.strings.load("@" + name, source) != 0) {
                throw new ScriptError(stack.string(-1).toString());
            }
            stack.pushCopy(environment);
            c.lua_setfenv(stack.thread, -2);
            return stack.keep();
        } finally {
            clear();
        }
    }

    Bytecode bytecode(int function) {
        c.lua_rawgeti(stack.thread, LUA_REGISTRYINDEX, function);
        try {
            return new Bytecode((ByteBuffer) c.luaJ_dumptobuffer(stack.thread));
        } finally {
            clear();
        }
    }

    /** Sets KEYS and ARGV, or else leaves them on the stack, from a request such as EVAL's. */
    void pushInput(Request request, int keyCount, boolean asGlobals) {
        stack.strings.beginRun(request.count() - 3);
        pushWords(request, 0, keyCount, asGlobals ? Word.KEYS : null);
        pushWords(request, keyCount, request.count() - 3, asGlobals ? Word.ARGV : null);
    }

    /** Runs a function on so many values from the stack. Leaves its result there and returns null, unless it fails. */
    @Nullable
    Failure call(int function, int argumentCount) {
        c.lua_rawgeti(main, LUA_REGISTRYINDEX, function);
        if (argumentCount > 0) {
            c.lua_xmove(stack.thread, main, argumentCount);
        }
        int status = c.lua_pcall(main, argumentCount, 1, HANDLER);
        c.lua_xmove(main, stack.thread, 1);
        return status == 0 ? null : failure();
    }

    /** While a library is loaded, it sees almost no globals. */
    void setRestricted(boolean restricted) {
        stack.pushCopy(restrict);
        stack.pushBoolean(restricted);
        check(c.lua_pcall(stack.thread, 1, 0, 0));
    }

    /** Drops what is left on the stack. */
    void clear() {
        stack.setTop(floor);
    }

    @Override
    public void close() {
        lua.close();
    }

    private void pushWords(Request request, int first, int end, @Nullable Word global) {
        if (global != null) {
            stack.push(global);
        }
        stack.pushTable(end - first);
        for (int number = first; number < end; number++) {
            stack.strings.pushArgument(number, request.argument(3 + number, view));
            stack.setItem(number - first + 1);
        }
        if (global != null) {
            stack.setPair(globals);
        }
    }

    private Failure failure() {
        if (stack.type(-1) != LuaType.TABLE) {
            // The handler did not run: memory is short, or it failed itself.
            return new Failure("ERR " + (stack.type(-1) == LuaType.STRING ? stack.string(-1) : "unknown error"), null);
        }
        stack.pushItem(1);
        String error = stack.string(-1).toString();
        stack.pop(1);
        return new Failure(
                error, stack.pushItem(2) == LuaType.STRING ? stack.string(-1).toString() : null);
    }

    private int serve(Lua caller, String name, Builtin builtin) {
        long thread = caller.getPointer();
        try {
            arguments.set(name, thread);
            int count = builtin.call(arguments);
            if (count > 1 && c.lua_checkstack(thread, count + 2) == 0) {
                throw new ScriptError("stack overflow (too many results)");
            }
            c.lua_xmove(stack.thread, thread, count);
            return count;
        } catch (ScriptError error) {
            return raise(thread, error);
        } catch (OutOfMemoryError full) {
            return raise(thread, new ScriptError("not enough memory"));
        } catch (RuntimeException | Error bug) {
            return raise(thread, watchdog.onBug(name, bug));
        } finally {
            clear();
            if (thread != main) {
                caller.close(); // Or the binding would keep the coroutine for ever.
            }
        }
    }

    private int raise(long thread, ScriptError error) {
        clear();
        stack.pushCopy(locate);
        c.lua_pushthread(thread);
        c.lua_xmove(thread, stack.thread, 1);
        stack.strings.push(Slice.of(error.text()));
        stack.pushBoolean(error.isReply());
        c.lua_pcall(stack.thread, 3, 1, 0);
        c.lua_xmove(stack.thread, thread, 1);
        return RAISE;
    }

    private void loadOwn(String file) {
        check(stack.strings.load("=sandbox", Slice.of(Resources.read(LuaInterpreter.class, file))));
    }

    private void check(int status) {
        if (status != 0) {
            throw new IllegalStateException(stack.string(-1).toString());
        }
    }
}
