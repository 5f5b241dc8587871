package dev.kermes.server.scripting;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.lua.Builtin;
import dev.kermes.lua.ByteBuilder;
import dev.kermes.lua.Call;
import dev.kermes.lua.Lua;
import dev.kermes.lua.LuaString;
import dev.kermes.lua.LuaTable;
import dev.kermes.lua.Values;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.Version;
import dev.kermes.server.dispatch.ScriptCalls;
import dev.kermes.server.log.Log;
import dev.kermes.server.log.Log.Level;
import java.util.List;
import java.util.Set;

/** The table {@code redis}, which Valkey's scripts also know as {@code server}. */
final class RedisLibrary {
    private enum Name {
        CALL,
        PCALL,
        LOG,
        SETRESP,
        SHA1HEX,
        ERROR_REPLY,
        STATUS_REPLY,
        SET_REPL,
        ACL_CHECK_CMD,
        REPLICATE_COMMANDS,
        BREAKPOINT,
        DEBUG
    }

    private static final Set<Name> NOT_FOR_FUNCTIONS = Set.of(Name.REPLICATE_COMMANDS, Name.BREAKPOINT, Name.DEBUG);
    private static final List<Level> LOG_LEVELS = List.of(Level.DEBUG, Level.VERBOSE, Level.NOTICE, Level.WARNING);
    private static final int REPL_AOF = 1;
    private static final int REPL_REPLICA = 2;
    private static final int REPL_ALL = 3;

    private final Lua lua;
    private final ScriptCalls calls;
    private final ReplyTables tables;
    private final RedisCall caller;
    private final Log log;
    private final Sha1 sha1 = new Sha1();

    RedisLibrary(Lua lua, ScriptCalls calls, ScriptWatchdog watchdog, ReplyTables tables, Log log) {
        this.lua = lua;
        this.calls = calls;
        this.tables = tables;
        this.log = log;
        caller = new RedisCall(lua, calls, watchdog, tables);
    }

    /** The table that a running script or function sees. */
    LuaTable forRunning(boolean isFunction) {
        LuaTable redis = forLoading();
        for (Name name : Name.values()) {
            if (!isFunction || !NOT_FOR_FUNCTIONS.contains(name)) {
                lua.define(redis, name, new Function(name));
            }
        }
        lua.define(redis, "REPL_NONE", 0);
        lua.define(redis, "REPL_AOF", REPL_AOF);
        lua.define(redis, "REPL_SLAVE", REPL_REPLICA);
        lua.define(redis, "REPL_REPLICA", REPL_REPLICA);
        lua.define(redis, "REPL_ALL", REPL_ALL);
        return redis;
    }

    /** The part that the body of a library sees. */
    LuaTable forLoading() {
        LuaTable redis = new LuaTable(lua);
        lua.define(redis, Name.LOG, new Function(Name.LOG));
        for (int level = 0; level < LOG_LEVELS.size(); level++) {
            lua.define(redis, "LOG_" + LOG_LEVELS.get(level).name(), level);
        }
        int version = 0;
        for (String part : Version.REDIS.split("\\.", -1)) {
            version = version << Byte.SIZE | Integer.parseInt(part);
        }
        lua.define(redis, "REDIS_VERSION_NUM", version);
        lua.define(redis, "REDIS_VERSION", lua.name(Version.REDIS));
        lua.define(redis, "SERVER_NAME", lua.name("kermes"));
        return redis;
    }

    private int setresp(Call call) {
        int version = onlyInteger(call, "setresp");
        if (version != 2 && version != 3) {
            throw tables.raise("ERR RESP version must be 2 or 3.");
        }
        calls.setResp3(version == 3);
        return 0;
    }

    private int setRepl(Call call) {
        int targets = onlyInteger(call, "set_repl");
        if ((targets & ~REPL_ALL) != 0) {
            throw tables.raise("ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
        }
        String refusal = calls.setTargets((targets & REPL_AOF) != 0, (targets & REPL_REPLICA) != 0);
        if (refusal != null) {
            throw tables.raise(refusal);
        }
        return 0;
    }

    private int onlyInteger(Call call, String function) {
        if (call.count() != 1) {
            throw tables.raise("ERR redis." + function + "() requires one argument.");
        }
        return call.isNumeric(1) ? (int) call.number(1) : 0;
    }

    private int log(Call call) {
        if (call.count() < 2) {
            throw tables.raise("ERR redis.log() requires two arguments or more.");
        }
        if (!call.isNumeric(1)) {
            throw tables.raise("ERR First argument must be a number (log level).");
        }
        int level = (int) call.number(1);
        if (level < 0 || level >= LOG_LEVELS.size()) {
            throw tables.raise("ERR Invalid log level.");
        }
        try (ByteBuilder message = lua.builder()) {
            for (int position = 2; position <= call.count(); position++) {
                if (Values.isText(call.value(position))) {
                    message.add(position > 2 ? " " : "").add(call.string(position));
                }
            }
            lua.meter.scan(message.length());
            lua.meter.charge(2L * message.length());
            log.write(LOG_LEVELS.get(level), new String(message.array(), 0, message.length(), UTF_8));
        }
        return 0;
    }

    private int sha1hex(Call call) {
        if (call.count() != 1) {
            throw tables.raise("ERR wrong number of arguments");
        }
        LuaString text = Values.isText(call.value(1)) ? call.string(1) : lua.name("");
        lua.meter.spend(text.length() >>> 3);
        return call.result(lua.string(sha1.hex(Slice.of(text.bytes()))));
    }

    private LuaTable reply(Call call, boolean isError) {
        if (call.count() != 1 || !(call.value(1) instanceof LuaString text)) {
            return tables.error("ERR wrong number or type of arguments");
        }
        return isError ? tables.error(withCode(lua.text(text))) : tables.wrap(tables.ok, text, 0);
    }

    /** The first word is the code, unless it is the only one. Line breaks around the rest are dropped. */
    private static String withCode(String text) {
        int first = text.startsWith("-") ? 1 : 0;
        int space = text.indexOf(' ');
        int start = space < 0 ? first : space + 1;
        int end = text.length();
        while (start < end && "\r\n".indexOf(text.charAt(start)) >= 0) {
            start++;
        }
        while (start < end && "\r\n".indexOf(text.charAt(end - 1)) >= 0) {
            end--;
        }
        return (space < 0 ? "ERR" : text.substring(first, space)) + " " + text.substring(start, end);
    }

    private final class Function extends Builtin {
        private final Name name;

        Function(Name name) {
            this.name = name;
        }

        @Override
        public int call(Call call) {
            return switch (name) {
                case CALL, PCALL -> caller.run(call, name == Name.CALL);
                case LOG -> log(call);
                case SETRESP -> setresp(call);
                case SHA1HEX -> sha1hex(call);
                case ERROR_REPLY, STATUS_REPLY -> call.result(reply(call, name == Name.ERROR_REPLY));
                case SET_REPL -> setRepl(call);
                case ACL_CHECK_CMD -> call.result(caller.isPermitted(call));
                case REPLICATE_COMMANDS -> call.result(true);
                // There is no debugger, and these do what they do in Redis while it is off.
                case BREAKPOINT -> call.result(false);
                case DEBUG -> 0;
            };
        }
    }
}
