package dev.kermes.server.scripting;

import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.dispatch.ScriptCalls;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.log.Log;
import dev.kermes.server.scripting.LuaInterpreter.Failure;
import dev.kermes.server.scripting.ScriptWatchdog.Kind;
import dev.kermes.server.session.Session;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the scripts of EVAL, or the functions, in an interpreter that is made when it is first needed. */
final class Engine {
    private static final int SMALL_BYTES = 1 << 20;

    private final Kind kind;
    private final Keyspace keys;
    private final ScriptCalls calls;
    private final ScriptWatchdog watchdog;
    private final Log log;
    private final Rand48 random;
    private final PlainScripts plainScripts;
    private Consumer<LuaInterpreter> extras = lua -> {};
    private @Nullable LuaInterpreter interpreter;
    private long collectAtBytes = SMALL_BYTES;

    Engine(Kind kind, Keyspace keys, ScriptCalls calls, ScriptWatchdog watchdog, Log log) {
        this.kind = kind;
        this.keys = keys;
        this.calls = calls;
        this.watchdog = watchdog;
        this.log = log;
        plainScripts = new PlainScripts(new RedisCall(calls, watchdog), watchdog);
        random = new Rand48(keys.memory().random().nextInt());
    }

    /** Checks the count of keys in a request such as EVAL's. */
    static int keyCount(Request request, long count) {
        if (count > request.count() - 3) {
            throw new CommandException("ERR Number of keys can't be greater than number of args");
        }
        if (count < 0) {
            throw new CommandException("ERR Number of keys can't be negative");
        }
        return (int) count;
    }

    /** Has more defined for sandbox.lua. */
    void setExtras(Consumer<LuaInterpreter> extras) {
        this.extras = extras;
    }

    LuaInterpreter interpreter() {
        if (interpreter == null) {
            try {
                interpreter = new LuaInterpreter(watchdog, this::define);
            } catch (LinkageError e) {
                log.warning("Cannot load Lua's native library: " + e.getMessage());
                throw new CommandException("ERR Lua's native library cannot be loaded; the server's log says why");
            }
        }
        return interpreter;
    }

    /** Runs a script for a client, and writes the reply. */
    void run(CompiledScript script, Session session, CommandSpec spec, Request request, int keyCount) {
        LuaInterpreter lua = interpreter();
        calls.begin(
                session, spec, request, CompiledScript.conduct(script.flags()), script.allowsStale(), script.reach());
        watchdog.begin(keys.isReplaying() ? Kind.STORED : kind, script.name());
        if (keys.isReplaying()) {
            random.seed(0); // The versions of Redis that logged scripts gave each run the same numbers.
        }
        try {
            LuaToReply reply = new LuaToReply(lua.stack, calls, session.output());
            Bytecode plain = script.plain();
            Failure failure = plain != null
                    ? runPlain(plain, request, keyCount, reply)
                    : runInLua(script, request, keyCount, reply);
            if (failure != null) {
                String place = failure.place();
                calls.fail(failure.error(), place == null ? "" : " script: " + script.name() + ", on " + place + ".");
            }
        } catch (ScriptError tooLarge) {
            calls.fail(tooLarge.isReply() ? tooLarge.text() : "ERR " + tooLarge.text(), "");
        } finally {
            endRun();
            calls.end();
        }
    }

    /** Runs the body of a library. Returns its error, or null. */
    @Nullable
    String runLibrary(int function, String name) {
        LuaInterpreter lua = interpreter();
        watchdog.begin(keys.isReplaying() ? Kind.STORED : Kind.LIBRARY, name);
        lua.setRestricted(true);
        try {
            Failure failure = lua.call(function, 0);
            return failure == null ? null : failure.error();
        } finally {
            lua.stack.release(function);
            lua.setRestricted(false);
            endRun();
        }
    }

    /** Refuses more code once what is kept takes half of the memory that a script may use. */
    void requireRoomFor(long bytes) {
        Stack stack = interpreter().stack;
        long room = watchdog.memoryLimit() / 2 - bytes;
        // Compiling leaves garbage, which would otherwise stay until memory has doubled.
        if (stack.usedBytes() > Math.min(keys.isReplaying() ? Long.MAX_VALUE : room, collectAtBytes)) {
            stack.collect();
            collectAtBytes = SMALL_BYTES + stack.usedBytes() * 9 / 8;
        }
        if (stack.usedBytes() > room && !keys.isReplaying()) {
            throw new CommandException("OOM The code that is loaded would take more than half of lua-memory-limit.");
        }
    }

    void release(CompiledScript script) {
        interpreter().stack.release(script.function());
    }

    /** Garbage is left out where that is quick. */
    long usedBytes() {
        if (interpreter == null) {
            return 0;
        }
        if (interpreter.stack.usedBytes() < SMALL_BYTES) {
            interpreter.stack.collect();
        }
        return interpreter.stack.usedBytes();
    }

    /** Frees the interpreter, with all that was compiled. */
    void reset() {
        if (interpreter != null) {
            interpreter.close();
            interpreter = null;
            collectAtBytes = SMALL_BYTES;
        }
    }

    private @Nullable Failure runInLua(CompiledScript script, Request request, int keyCount, LuaToReply reply) {
        LuaInterpreter lua = interpreter();
        lua.pushInput(request, keyCount, kind == Kind.SCRIPT);
        Failure failure = lua.call(script.function(), kind == Kind.SCRIPT ? 0 : 2);
        if (failure == null) {
            reply.write(lua.stack.type(-1));
        }
        return failure;
    }

    private @Nullable Failure runPlain(Bytecode code, Request request, int keyCount, LuaToReply reply) {
        Object result;
        try {
            result = plainScripts.run(code, request, keyCount);
        } catch (ScriptError error) {
            return new Failure(error.text(), "@user_script:" + plainScripts.line());
        }
        reply.writePlain(result);
        return null;
    }

    private void endRun() {
        LuaInterpreter lua = interpreter();
        boolean stopped = watchdog.hasStopped();
        watchdog.end();
        lua.clear();
        if (stopped) {
            lua.stack.collect();
        }
    }

    private void define(LuaInterpreter lua) {
        Stack stack = lua.stack;
        lua.define("check", arguments -> {
            watchdog.check(System.nanoTime());
            return 0;
        });
        lua.define("onCollected", arguments -> {
            watchdog.requireRoom(stack.usedBytes());
            watchdog.check(System.nanoTime());
            return 0;
        });
        lua.define("reserve", arguments -> {
            stack.requireRoom((long) Math.min(arguments.number(1), 0x1p62));
            return 0;
        });
        lua.define("search", new PatternSearch(lua)::search);
        lua.define("longestForNative", arguments -> {
            stack.pushNumber(LuaPattern.longestForNative(arguments.string(1).toString()));
            return 1;
        });
        NumberLibraries.defineRandom(lua, random);
        lua.defineTable("redis", new RedisLibrary(lua, calls, log)::define);
        lua.defineTable("cjson", new JsonLibrary(lua)::define);
        lua.defineTable("bit", () -> NumberLibraries.defineBit(lua));
        lua.defineTable("cmsgpack", () -> MessagePacker.defineLibrary(lua));
        lua.defineTable("struct", () -> Struct.defineLibrary(lua));
        extras.accept(lua);
    }
}
