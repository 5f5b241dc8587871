package dev.kermes.server.cluster;

import dev.kermes.server.cluster.bus.ClusterException;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.keyspace.CommandException;
import java.util.function.Consumer;

/** Adds handlers in which a refusal by the bus becomes the client's error. */
record BusHandlers(Handlers handlers) {
    void add(String name, Handlers.SessionHandler handler) {
        handlers.addForSession(name, guarded(handler));
    }

    void replace(String name, Handlers.SessionHandler handler) {
        handlers.replace(name, guarded(handler));
    }

    /** For a command that answers OK. */
    void addAction(String name, Consumer<Args> action) {
        add(name, (args, session, reply) -> {
            action.accept(args);
            reply.ok();
        });
    }

    private static Handlers.SessionHandler guarded(Handlers.SessionHandler handler) {
        return (args, session, reply) -> {
            try {
                handler.run(args, session, reply);
            } catch (ClusterException refused) {
                throw new CommandException(refused.reply());
            }
        };
    }
}
