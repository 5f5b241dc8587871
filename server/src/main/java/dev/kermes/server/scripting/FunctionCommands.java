package dev.kermes.server.scripting;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.Dump;
import dev.kermes.protocol.rdb.FunctionRecords;
import dev.kermes.protocol.resp.Request;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.dispatch.ScriptCalls;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Glob;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.scripting.Libraries.Policy;
import dev.kermes.server.scripting.ScriptWatchdog.Kind;
import dev.kermes.server.session.Session;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** FCALL and FUNCTION. */
final class FunctionCommands {
    private static final String ENGINE = "LUA";

    private final Libraries libraries;
    private final Engine engine;
    private final Keyspace keys;
    private final ScriptCalls calls;
    private final ScriptWatchdog watchdog;
    private @Nullable Request running;

    FunctionCommands(Libraries libraries, Engine engine, Keyspace keys, ScriptCalls calls, ScriptWatchdog watchdog) {
        this.libraries = libraries;
        this.engine = engine;
        this.keys = keys;
        this.calls = calls;
        this.watchdog = watchdog;
    }

    void register(Handlers handlers) {
        handlers.addForSession("FCALL", this::fcall);
        handlers.addForSession("FCALL_RO", this::fcall);
        handlers.addForSession("FUNCTION LOAD", this::load);
        handlers.addForSession("FUNCTION RESTORE", this::restore);
        handlers.addForSession("FUNCTION FLUSH", this::flush);
        handlers.addForSession("FUNCTION DELETE", (args, session, reply) -> {
            if (!libraries.remove(args.text(2))) {
                throw new CommandException("ERR Library not found");
            }
            changed(session, args.from(1));
            reply.ok();
        });
        handlers.add("FUNCTION DUMP", (args, keyspace, reply) -> reply.bulk(FunctionRecords.dump(libraries.sources())));
        handlers.add("FUNCTION LIST", (args, keyspace, reply) -> list(args, reply));
        handlers.add("FUNCTION STATS", (args, keyspace, reply) -> stats(reply));
        handlers.add("FUNCTION KILL", (args, keyspace, reply) -> {
            watchdog.kill(Kind.FUNCTION);
            reply.ok();
        });
    }

    /** What the function that the request is for has declared. */
    ScriptCalls.Conduct declared(Request request) {
        CompiledScript function = libraries.function(request.argument(1).toString());
        return CompiledScript.conduct(function == null ? null : function.flags());
    }

    private void fcall(Args args, Session session, RespWriter reply) {
        Request request = calls.announce(args, session);
        CompiledScript function = libraries.function(args.text(1));
        if (function == null) {
            throw new CommandException("ERR Function not found");
        }
        long count = args.integer(2, Long.MIN_VALUE, Long.MAX_VALUE, "ERR Bad number of keys provided");
        running = request;
        engine.run(function, session, args.spec(), request, Engine.keyCount(request, count));
    }

    private void load(Args args, Session session, RespWriter reply) {
        for (int i = 2; i < args.count() - 1; i++) {
            if (!args.is(i, "REPLACE")) {
                throw new CommandException("ERR Unknown option given: " + args.excerpt(i));
            }
        }
        Policy policy = args.count() > 3 ? Policy.REPLACE : Policy.APPEND;
        Library library =
                libraries.add(args.from(args.count() - 1), policy, "'").get(0);
        changed(session, List.of(Slice.of("LOAD"), Slice.of("REPLACE"), library.code()));
        reply.bulk(library.name());
    }

    private void restore(Args args, Session session, RespWriter reply) {
        if (args.count() > 4) {
            throw args.badSubcommandUse();
        }
        String policy = args.count() == 4 ? args.keyword(3) : "APPEND";
        if (!Set.of("FLUSH", "APPEND", "REPLACE").contains(policy)) {
            throw new CommandException(
                    "ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.");
        }
        if (!Dump.hasValidFooter(args.get(2))) {
            throw new CommandException("ERR DUMP payload version or checksum are wrong");
        }
        List<Library> added;
        try {
            added = libraries.add(FunctionRecords.read(args.get(2)), Policy.valueOf(policy), "");
        } catch (IOException e) {
            throw new CommandException("ERR failed loading the given functions payload: " + e.getMessage());
        }
        // The payload may be of a version that Redis 7.0 does not read.
        Slice payload = FunctionRecords.dump(added.stream().map(Library::code).toList());
        changed(session, List.of(Slice.of("RESTORE"), payload, Slice.of(policy)));
        reply.ok();
    }

    private void flush(Args args, Session session, RespWriter reply) {
        if (args.count() > 3) {
            throw args.badSubcommandUse();
        }
        if (!Scripting.hasFlushOption(args)) {
            throw new CommandException("ERR FUNCTION FLUSH only supports SYNC|ASYNC option");
        }
        if (!libraries.all().isEmpty()) {
            changed(session, args.from(1));
        }
        libraries.clear();
        reply.ok();
    }

    private void changed(Session session, List<Slice> effect) {
        keys.effects().log("FUNCTION", effect);
        keys.counters().changes++;
        session.setUnloggedWrite(true);
    }

    private void list(Args args, RespWriter reply) {
        boolean withCode = false;
        Glob pattern = null;
        for (int i = 2; i < args.count(); i++) {
            if (!withCode && args.is(i, "WITHCODE")) {
                withCode = true;
            } else if (pattern != null || !args.is(i, "LIBRARYNAME")) {
                throw new CommandException("ERR Unknown argument " + args.excerpt(i));
            } else if (++i < args.count()) {
                pattern = new Glob(lowerCase(args.text(i)));
            } else {
                throw new CommandException("ERR library name argument was not given");
            }
        }
        RespWriter.OpenAggregate array = reply.open();
        int count = 0;
        for (Library library : libraries.all()) {
            if (pattern == null || pattern.matches(lowerCase(library.name()))) {
                describe(library, withCode, reply);
                count++;
            }
        }
        array.endArray(count);
    }

    private static void describe(Library library, boolean withCode, RespWriter reply) {
        reply.map(withCode ? 4 : 3);
        pair("library_name", library.name(), reply);
        pair("engine", ENGINE, reply);
        reply.bulk("functions");
        reply.array(library.functions().size());
        for (Library.Function function : library.functions().values()) {
            reply.map(3);
            pair("name", function.script().name(), reply);
            pair("description", function.description(), reply);
            reply.bulk("flags");
            Set<CompiledScript.Flag> flags =
                    Objects.requireNonNull(function.script().flags());
            reply.set(flags.size());
            flags.forEach(flag -> reply.status(flag.label()));
        }
        if (withCode) {
            pair("library_code", library.code().toString(), reply);
        }
    }

    private void stats(RespWriter reply) {
        if (watchdog.running() == Kind.SCRIPT) {
            throw new CommandException(Kind.SCRIPT.busy());
        }
        reply.map(2);
        reply.bulk("running_script");
        if (watchdog.running() == Kind.FUNCTION && running != null) {
            reply.map(3);
            pair("name", watchdog.name(), reply);
            reply.bulk("command");
            reply.array(running.count());
            for (int i = 0; i < running.count(); i++) {
                reply.bulk(running.argument(i));
            }
            reply.bulk("duration_ms");
            reply.integer(watchdog.elapsedMs());
        } else {
            reply.nullBulk();
        }
        reply.bulk("engines");
        reply.map(1);
        reply.bulk(ENGINE);
        reply.map(2);
        reply.bulk("libraries_count");
        reply.integer(libraries.all().size());
        reply.bulk("functions_count");
        reply.integer(libraries.functionCount());
    }

    private static void pair(String name, @Nullable String value, RespWriter reply) {
        reply.bulk(name);
        reply.bulkOrNull(value == null ? null : Slice.of(value));
    }

    private static Slice lowerCase(String text) {
        return Slice.of(text.toLowerCase(Locale.ROOT));
    }
}
