package dev.kermes.server.command;

import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.session.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The code for each command of the catalogue. Families add theirs; the arity has been checked when one runs. */
public final class Handlers {
    /** A command that works on data. It parses, touches the keyspace, then writes exactly one reply. */
    public interface Handler {
        void run(Args args, Keyspace keys, RespWriter reply);
    }

    /** A command that concerns the connection that sent it. */
    public interface SessionHandler {
        void run(Args args, Session session, RespWriter reply);
    }

    private final Map<String, CommandSpec> specs = new HashMap<>();
    private final @Nullable Handler[] handlers;
    private final @Nullable SessionHandler[] sessionHandlers;

    public Handlers(Catalogue catalogue) {
        handlers = new Handler[catalogue.all().size()];
        sessionHandlers = new SessionHandler[handlers.length];
        for (CommandSpec spec : catalogue.all()) {
            specs.put(spec.name(), spec);
        }
        for (CommandSpec spec : catalogue.all()) {
            if (specs.containsKey(spec.name() + " HELP")) {
                add(spec.name() + " HELP", (args, keys, reply) -> help(spec, reply));
            }
        }
    }

    public void add(String name, Handler handler) {
        handlers[vacantId(name)] = handler;
    }

    public void addForSession(String name, SessionHandler handler) {
        sessionHandlers[vacantId(name)] = handler;
    }

    /** For a command that means something else in a sentinel, or in a cluster. */
    public void replace(String name, SessionHandler handler) {
        int id = Objects.requireNonNull(specs.get(name)).id();
        handlers[id] = null;
        sessionHandlers[id] = handler;
    }

    /** Has a check run before a command's handler. */
    public void guard(String name, Consumer<Args> check) {
        int id = Objects.requireNonNull(specs.get(name)).id();
        Handler handler = handlers[id];
        SessionHandler sessionHandler = sessionHandlers[id];
        if (handler != null) {
            handlers[id] = (args, keys, reply) -> {
                check.accept(args);
                handler.run(args, keys, reply);
            };
        } else {
            sessionHandlers[id] = (args, session, reply) -> {
                check.accept(args);
                Objects.requireNonNull(sessionHandler).run(args, session, reply);
            };
        }
    }

    /** Those of the server's commands that can be sent and have no handler. */
    public List<String> missing(Predicate<CommandSpec> exists) {
        return specs.values().stream()
                .filter(exists)
                .filter(spec -> (!spec.hasSubcommands() || spec.accepts(1)) && !has(spec))
                .map(CommandSpec::name)
                .toList();
    }

    public void run(CommandSpec spec, Args args, Keyspace keys, Session session, RespWriter reply) {
        Handler handler = handlers[spec.id()];
        if (handler != null) {
            handler.run(args, keys, reply);
        } else {
            Objects.requireNonNull(sessionHandlers[spec.id()]).run(args, session, reply);
        }
    }

    private boolean has(CommandSpec spec) {
        return handlers[spec.id()] != null || sessionHandlers[spec.id()] != null;
    }

    private int vacantId(String name) {
        CommandSpec spec = specs.get(name);
        if (spec == null || has(spec)) {
            throw new IllegalArgumentException(name + " is not in the catalogue, or has a handler already");
        }
        return spec.id();
    }

    private static void help(CommandSpec parent, RespWriter reply) {
        reply.array(1 + 2L * parent.subcommands().size());
        reply.status(parent.name() + " <subcommand> [<arg> [value] [opt] ...]. Subcommands are:");
        for (CommandSpec subcommand : parent.subcommands()) {
            reply.status((subcommand.word() + " " + subcommand.syntax()).strip());
            reply.status("    " + subcommand.summary());
        }
    }
}
