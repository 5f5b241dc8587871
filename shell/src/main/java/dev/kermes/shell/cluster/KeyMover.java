package dev.kermes.shell.cluster;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.ShellOption;
import java.util.List;
import java.util.function.IntConsumer;

/** Sends the keys of a slot from one node to another, and settles those that both have. */
final class KeyMover {
    private static final int DUMP_FOOTER_BYTES = 10;

    private final ManagedCluster cluster;
    private final long batchSize;
    private final boolean replaces;

    KeyMover(ManagedCluster cluster, CliArguments arguments) {
        this.cluster = cluster;
        this.batchSize = arguments.integer(ShellOption.CLUSTER_PIPELINE, 10, 1, 1_000_000);
        this.replaces = arguments.has(ShellOption.CLUSTER_REPLACE);
    }

    /**
     * Empties the source's slot, and returns whether it had keys.
     *
     * @param sourceIsLive whether clients see the source's copy of a key that both have, and not the target's
     * @param onKeys hears how many keys each step has moved
     */
    boolean drain(int slot, ManagedNode source, ManagedNode target, boolean sourceIsLive, IntConsumer onKeys) {
        List<Reply> stuck = List.of();
        for (boolean any = false; ; any = true) {
            List<Reply> keys =
                    source.require("CLUSTER", "GETKEYSINSLOT", slot, batchSize).items();
            if (keys.isEmpty()) {
                return any;
            } else if (keys.equals(stuck)) {
                throw new Failure(source + " lists " + Quoting.quote(keys.get(0).text()) + " but does not send it.");
            }
            Reply reply = migrate(keys, source, target, replaces && sourceIsLive);
            for (int i = 0; isBusy(reply) && i < keys.size(); i++) {
                settle(keys.get(i), source, target, sourceIsLive);
            }
            stuck = reply.string().equals("NOKEY") ? keys : List.of();
            onKeys.accept(keys.size());
        }
    }

    /** Both have a key after a MIGRATE that timed out. The copy that clients see is kept, if nothing else is lost. */
    private void settle(Reply key, ManagedNode source, ManagedNode target, boolean sourceIsLive) {
        if (!isBusy(migrate(List.of(key), source, target, false))) {
            return;
        }
        Reply ours = asking(source, "DUMP", key);
        Reply theirs = asking(target, "DUMP", key);
        if (ours.type() != Reply.Type.STRING || theirs.type() != Reply.Type.STRING) {
            return; // One has just been deleted, and the next round finds what is left.
        } else if (!replaces && !value(ours).equals(value(theirs))) {
            throw new Failure("The key " + Quoting.quote(key.text()) + " is on both " + source + " and " + target
                    + ", and the copies may differ. Clients see the one on " + (sourceIsLive ? source : target)
                    + ". --cluster-replace keeps that, and drops the other.");
        } else if (sourceIsLive) {
            migrate(List.of(key), source, target, true);
        } else {
            asking(source, "DEL", key);
        }
    }

    /** The only error that it returns is that the target has one of the keys. */
    private Reply migrate(List<Reply> keys, ManagedNode source, ManagedNode target, boolean replacing) {
        // The address that this program used may mean nothing to the source, or mean the source itself.
        NodeEntry seen = source.member(target.id());
        HostPort address = seen == null ? target.address() : seen.address();
        Request command = cluster.access().migrate(address, keys, replacing ? List.of("REPLACE") : List.of());
        Reply reply = source.call(command);
        if (reply.isError() && reply.string().contains("CLUSTERDOWN")) {
            cluster.awaitService(List.of(source, target));
            reply = source.call(command);
        }
        return isBusy(reply) ? reply : source.accepted(command, reply);
    }

    /** A dump without the version and checksum at its end, which vary with the server. */
    private static String value(Reply dump) {
        return dump.string().substring(0, Math.max(0, dump.text().length() - DUMP_FOOTER_BYTES));
    }

    private static boolean isBusy(Reply reply) {
        return reply.isError() && reply.string().contains("BUSYKEY");
    }

    /** Runs a command on a node that may only be importing the key's slot. */
    private static Reply asking(ManagedNode node, String name, Reply key) {
        node.require("ASKING");
        Request command = AdminConnection.command(name, key.string());
        Reply reply = node.call(command);
        return reply.isError("ASK ") ? reply : node.accepted(command, reply);
    }
}
