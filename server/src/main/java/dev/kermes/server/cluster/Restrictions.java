package dev.kermes.server.cluster;

import dev.kermes.protocol.HashSlot;
import dev.kermes.protocol.Slice;
import dev.kermes.server.cluster.bus.ClusterNode;
import dev.kermes.server.cluster.bus.ClusterView;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Keyspace;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/** What a node of a cluster refuses, although a lone server does it. */
final class Restrictions {
    private Restrictions() {}

    /** Call it once the commands have their usual handlers. */
    static void impose(Handlers handlers, Keyspace keys, Config config, ClusterView view) {
        forbid(handlers, "SWAPDB", "SWAPDB is not allowed in cluster mode", args -> true);
        forbid(handlers, "MOVE", "MOVE is not allowed in cluster mode", args -> true);
        forbid(handlers, "SELECT", "SELECT is not allowed in cluster mode", args -> args.integer(1) != 0);
        forbid(handlers, "REPLICAOF", "REPLICAOF not allowed in cluster mode.", args -> true);
        forbid(handlers, "SLAVEOF", "REPLICAOF not allowed in cluster mode.", args -> true);
        String failover = "FAILOVER not allowed in cluster mode. Use CLUSTER FAILOVER command instead.";
        forbid(handlers, "FAILOVER", failover, args -> true);
        forbid(handlers, "PSYNC", failover, args -> args.count() > 3 && args.is(3, "FAILOVER"));
        forbid(
                handlers,
                "AUTH",
                "Kermes allows no internal connection: slots migrate atomically only between two Kermes nodes",
                args -> args.count() == 3 && args.is(1, "INTERNAL CONNECTION"));
        for (String name : List.of("TS.MGET", "TS.MRANGE", "TS.MREVRANGE", "TS.QUERYINDEX")) {
            forbid(
                    handlers,
                    name,
                    "TSDB: a node knows only the series in its own slots. Set ts-cluster-local-queries to yes, and send the query to every shard",
                    args -> !config.tsClusterLocalQueries.get() && !hasAllSlots(view.myself()));
        }
        for (String name : List.of("SORT", "SORT_RO")) {
            handlers.guard(name, args -> {
                if (!keys.isReplaying()) {
                    checkPatterns(args);
                }
            });
        }
    }

    private static void forbid(Handlers handlers, String name, String error, Predicate<Args> when) {
        handlers.guard(name, args -> {
            if (when.test(args)) {
                throw new CommandException("ERR " + error);
            }
        });
    }

    private static boolean hasAllSlots(ClusterNode node) {
        return Objects.requireNonNullElse(node.primary(), node).slotCount() == HashSlot.COUNT;
    }

    private static void checkPatterns(Args args) {
        for (int i = 2; i < args.count() - 1; i++) {
            String option = args.keyword(i);
            if (List.of("BY", "GET", "STORE").contains(option)) {
                String pattern = args.text(++i);
                boolean looksUp =
                        option.equals("BY") ? pattern.contains("*") : option.equals("GET") && !pattern.equals("#");
                if (looksUp && !staysIn(HashSlot.of(args.get(1)), pattern)) {
                    throw new CommandException(
                            "ERR " + option + " option of SORT denied in Cluster mode when keys formed by the"
                                    + " pattern may be in different slots.");
                }
            }
        }
    }

    /** Whatever a star stands for, the slot is settled if a whole hash tag comes before it. */
    private static boolean staysIn(int slot, String pattern) {
        int star = pattern.indexOf('*');
        return slot
                == (star < 0
                        ? HashSlot.of(Slice.of(pattern))
                        : HashSlot.ofAllStartingWith(Slice.of(pattern.substring(0, star))));
    }
}
