package dev.kermes.server.admin;

import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.server.command.BuiltInModule;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.command.Info;
import dev.kermes.server.keyspace.CommandException;
import java.util.List;

/** What a server says about modules, which it never has, and about a cluster when it is in none. */
public final class StandaloneCommands {
    private static final String NO_CLUSTER = "ERR This instance has cluster support disabled";

    private StandaloneCommands() {}

    public static void register(Handlers handlers, Info info, boolean clustered) {
        info.add("Cluster", fields -> fields.put("cluster_enabled", clustered));
        if (!clustered) {
            cluster(handlers);
        }
        modules(handlers);
    }

    private static void cluster(Handlers handlers) {
        for (CommandSpec spec : Catalogue.standard().all()) {
            boolean concerned = spec.group().equals("cluster") || spec.word().contains("CLUSTER");
            if (concerned && !spec.hasSubcommands() && !spec.word().equals("HELP")) {
                handlers.add(spec.name(), refusal(NO_CLUSTER));
            }
        }
        handlers.replace("READONLY", readsFromReplica(true));
        handlers.replace("READWRITE", readsFromReplica(false));
    }

    /** As in Valkey, these tell a replica whether to redirect a client's reads. To other clients they mean nothing. */
    private static Handlers.SessionHandler readsFromReplica(boolean reads) {
        return (args, session, reply) -> {
            if (!session.followsRedirects) {
                throw new CommandException(NO_CLUSTER);
            }
            session.readsFromReplica = reads;
            reply.ok();
        };
    }

    private static void modules(Handlers handlers) {
        handlers.add("MODULE LIST", (args, keys, reply) -> BuiltInModule.list(BuiltInModule.ALL, reply));
        handlers.add("MODULE UNLOAD", (args, keys, reply) -> {
            boolean isBuiltIn =
                    BuiltInModule.ALL.stream().anyMatch(module -> module.name().equals(args.text(2)));
            throw new CommandException("ERR Error unloading module: "
                    + (isBuiltIn ? "the module can't be unloaded" : "no such module with that name"));
        });
        for (String name : List.of("MODULE LOAD", "MODULE LOADEX")) {
            handlers.add(name, refusal("ERR Error loading the extension: Kermes cannot run Redis modules"));
        }
    }

    private static Handlers.Handler refusal(String error) {
        return (args, keys, reply) -> {
            throw new CommandException(error);
        };
    }
}
