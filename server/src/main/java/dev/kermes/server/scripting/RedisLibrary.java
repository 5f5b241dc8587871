package dev.kermes.server.scripting;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.Version;
import dev.kermes.protocol.resp.ProtocolException;
import dev.kermes.protocol.resp.Request;
import dev.kermes.protocol.resp.RequestParser;
import dev.kermes.server.commands.ScriptCalls;
import dev.kermes.server.keyspace.Refusal;
import dev.kermes.server.log.Log;
import dev.kermes.server.log.Log.Level;
import dev.kermes.server.scripting.Stack.Word;
import java.util.List;
import java.util.StringJoiner;

/** The functions of the {@code redis} table that need the server. sandbox.lua adds the others. */
final class RedisLibrary {
    private static final List<Level> LOG_LEVELS = List.of(Level.DEBUG, Level.VERBOSE, Level.NOTICE, Level.WARNING);

    /** So many fit on the stack at once, with no call to make room. */
    private static final int FEW_WORDS = 32;

    private static final int REPL_AOF = 1;
    private static final int REPL_REPLICA = 2;
    private static final int REPL_ALL = 3;

    private final Interpreter lua;
    private final Stack stack;
    private final ScriptCalls calls;
    private final Log log;
    private final ReplyToLua replies;
    private final Bytes encoded;
    private final RequestParser parser = new RequestParser();
    private final Request request = new Request();
    private final Sha1 sha1 = new Sha1();

    RedisLibrary(Interpreter lua, ScriptCalls calls, Log log) {
        this.lua = lua;
        this.calls = calls;
        this.log = log;
        stack = lua.stack;
        replies = new ReplyToLua(stack);
        encoded = new Bytes(lua.supervisor);
        parser.setMaxBulkBytes(Integer.MAX_VALUE);
    }

    void define() {
        lua.define("call", this::call);
        lua.define("pcall", this::pcall);
        lua.define("acl_check_cmd", this::aclCheckCmd);
        lua.define("setresp", this::setresp);
        lua.define("set_repl", this::setRepl);
        lua.define("log", this::log);
        lua.define("sha1hex", this::sha1hex);
        stack.push(Version.REDIS);
        stack.setField("REDIS_VERSION");
    }

    private int call(Arguments arguments) {
        try {
            String error = calls.run(request(arguments));
            if (error != null) {
                throw ScriptError.reply(error);
            }
            if (calls.reply().isDiscarding()) {
                lua.supervisor.requireRoom(Long.MAX_VALUE);
            }
            replies.push(calls.reply());
            return 1;
        } finally {
            encoded.clear();
            request.clear();
            lua.supervisor.check(calls.lastEndNs()); // A few slow commands take long without reaching a hook.
        }
    }

    private int pcall(Arguments arguments) {
        try {
            return call(arguments);
        } catch (ScriptError error) {
            if (lua.supervisor.hasStopped()) {
                throw error;
            }
            stack.push(error.text());
            stack.wrap(Word.ERR);
            return 1;
        }
    }

    private Request request(Arguments arguments) {
        if (arguments.count() == 0) {
            throw ScriptError.reply("ERR Please specify at least one argument for this redis lib call");
        }
        encoded.clear();
        encoded.addHeader('*', arguments.count());
        boolean few = arguments.count() <= FEW_WORDS;
        if (few) {
            arguments.takeAll();
        }
        for (int position = 1; position <= arguments.count(); position++) {
            if (!few) {
                arguments.push(position);
            }
            Slice word = word(few ? position - 1 - arguments.count() : -1, position == 1);
            if (!few) {
                stack.pop(1);
            }
            encoded.addHeader('$', word.length()).add(word).endLine();
        }
        try {
            parser.parse(encoded.slice().array(), 0, encoded.length(), request);
        } catch (ProtocolException e) {
            throw new IllegalStateException(e);
        }
        return request;
    }

    private Slice word(int index, boolean isName) {
        Slice guessed = stack.strings.guessWord(index);
        if (guessed != null) {
            return guessed;
        }
        return switch (stack.type(index)) {
            case STRING -> stack.strings.read(index, isName);
            case NUMBER -> Slice.of(Doubles.format(stack.number(index) + 0.0)); // Adding 0 turns -0 into 0.
            default -> throw ScriptError.reply("ERR Lua redis lib command arguments must be strings or integers");
        };
    }

    private int aclCheckCmd(Arguments arguments) {
        try {
            stack.pushBoolean(calls.isPermitted(request(arguments)));
        } catch (Refusal refusal) {
            throw ScriptError.reply(refusal.reply());
        }
        return 1;
    }

    private int setresp(Arguments arguments) {
        int version = onlyInteger(arguments, "setresp");
        if (version != 2 && version != 3) {
            throw ScriptError.reply("ERR RESP version must be 2 or 3.");
        }
        calls.setResp3(version == 3);
        return 0;
    }

    private int setRepl(Arguments arguments) {
        int targets = onlyInteger(arguments, "set_repl");
        if ((targets & ~REPL_ALL) != 0) {
            throw ScriptError.reply(
                    "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
        }
        calls.setTargets((targets & REPL_AOF) != 0, (targets & REPL_REPLICA) != 0);
        return 0;
    }

    private static int onlyInteger(Arguments arguments, String function) {
        if (arguments.count() != 1) {
            throw ScriptError.reply("ERR redis." + function + "() requires one argument.");
        }
        return arguments.isNumeric(1) ? (int) arguments.number(1) : 0;
    }

    private int log(Arguments arguments) {
        if (arguments.count() < 2) {
            throw ScriptError.reply("ERR redis.log() requires two arguments or more.");
        }
        if (!arguments.isNumeric(1)) {
            throw ScriptError.reply("ERR First argument must be a number (log level).");
        }
        int level = (int) arguments.number(1);
        if (level < 0 || level >= LOG_LEVELS.size()) {
            throw ScriptError.reply("ERR Invalid log level.");
        }
        StringJoiner message = new StringJoiner(" ");
        for (int position = 2; position <= arguments.count(); position++) {
            if (arguments.isText(position)) {
                message.add(new String(arguments.string(position).toBytes(), UTF_8));
            }
        }
        log.write(LOG_LEVELS.get(level), message.toString());
        return 0;
    }

    private int sha1hex(Arguments arguments) {
        if (arguments.count() != 1) {
            throw ScriptError.reply("ERR wrong number of arguments");
        }
        stack.push(sha1.hex(arguments.isText(1) ? arguments.string(1) : new Slice()));
        return 1;
    }
}
