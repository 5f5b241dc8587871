package dev.kermes.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.HashSlot;
import dev.kermes.server.testing.Faults;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Several servers in this JVM that work together: a primary with replicas, that with sentinels, or a cluster.
 *
 * <pre>{@code
 * try (KermesTopology cluster = KermesServer.builder().startCluster(3, 1)) {
 *     ...
 *     KermesServer primary = cluster.primaryFor("cart:1");
 *     primary.crash();
 *     cluster.failover(primary);
 * }
 * }</pre>
 *
 * <p>The servers speak the real protocols over loopback. Sentinels and a cluster also fail over by themselves, after three
 * seconds of silence. A method that waits throws {@link IllegalStateException} if 30 seconds are not enough.
 */
public final class KermesTopology extends KermesDeployment {
    private final Layout layout;

    KermesTopology(DeploymentContext context, Layout layout) {
        super(context);
        this.layout = layout;
        try {
            layout.start();
            load();
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** Returns the servers that keep data, stopped or not, always in the same order. */
    public List<KermesServer> servers() {
        return List.copyOf(context.servers);
    }

    /** Returns the primary of each shard. One that has stopped counts until it is replaced. */
    public List<KermesServer> primaries() {
        return layout.primaries();
    }

    /**
     * Returns the only primary.
     *
     * @throws IllegalStateException in a cluster of several shards
     */
    public KermesServer primary() {
        if (layout.shards.size() > 1) {
            throw new IllegalStateException("A cluster has several primaries. Choose one with primaryFor(key)");
        }
        return primaries().get(0);
    }

    /** Returns the primary that serves a key. */
    public KermesServer primaryFor(String key) {
        int slot = HashSlot.of(key.getBytes(UTF_8));
        return primaries().stream()
                .filter(primary -> layout.serves(primary, slot))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No node serves the slot " + slot));
    }

    /** Returns the servers that keep data and are not among the {@link #primaries}. */
    public List<KermesServer> replicas() {
        List<KermesServer> primaries = primaries();
        return servers().stream().filter(server -> !primaries.contains(server)).toList();
    }

    /** Returns the sentinels, if there are any. Each can be stopped and cut off as any server can. */
    public List<KermesServer> sentinels() {
        return List.copyOf(layout.sentinels);
    }

    /** Returns whether it is a cluster, and so needs a client that follows redirections. */
    public boolean isCluster() {
        return layout instanceof ClusterLayout;
    }

    /** Returns the name by which sentinels know the primary, which is {@code mymaster}. */
    public String masterName() {
        return SentinelLayout.MASTER_NAME;
    }

    /** Returns what a client starts from, each as {@code host:port}: the sentinels, or without any the {@link #servers}. */
    public List<String> addresses() {
        return (layout.sentinels.isEmpty() ? servers() : sentinels())
                .stream().map(KermesServer::address).toList();
    }

    @Override
    public String uri() {
        return layout.sentinels.isEmpty()
                ? primaries().get(0).uri()
                : layout.sentinels.get(0).uri("-sentinel", String.join(",", addresses())) + "#" + masterName();
    }

    /** Does {@link #failover(KermesServer)} for the only {@link #primary}. */
    public KermesServer failover() {
        return failover(primary());
    }

    /**
     * Has a replica take a primary's place, and returns it once all that are in reach agree. A healthy primary hands over,
     * and no write is lost. One that is stopped or cut off is replaced by force. If it is no longer a primary, this only
     * returns the one that is.
     *
     * @throws IllegalStateException if it has no running replica
     */
    public KermesServer failover(KermesServer primary) {
        context.requireOpen();
        return layout.failover(primary);
    }

    /**
     * Waits until each shard has a running primary that all in reach agree on, and its replicas have all its writes. Call
     * it before you read from a replica, after a server has come back, or to wait for an automatic failover.
     */
    public void awaitReady() {
        context.requireOpen();
        layout.awaitReady();
    }

    /** Closes the connections between two servers or sentinels, and fails new ones until {@link #heal}. Clients reach both. */
    public void cutLink(KermesServer one, KermesServer other) {
        context.requireOpen();
        if (one.equals(other) || !layout.all().containsAll(List.of(one, other))) {
            throw new IllegalArgumentException("A link needs two different servers of this topology");
        }
        one.changeFaults(faults -> faults.cutLinks(other.ports()));
        other.changeFaults(faults -> faults.cutLinks(one.ports()));
    }

    /** Cuts all the links of a server or sentinel. Clients still reach it. */
    public void isolate(KermesServer server) {
        layout.all().stream().filter(other -> !other.equals(server)).forEach(other -> cutLink(server, other));
    }

    @Override
    public void heal() {
        context.requireOpen();
        layout.all().forEach(server -> server.changeFaults(Faults::heal));
    }

    @Override
    public void reset() {
        heal();
        layout.all().forEach(KermesServer::recover);
        awaitReady();
        primaries().forEach(primary -> primary.runAll(context.seed.clearing()));
        load();
    }

    @Override
    public void close() {
        // Watchers go before the watched, or they would warn of the loss.
        List<KermesServer> all = new ArrayList<>(layout.sentinels);
        context.servers.stream()
                .sorted(Comparator.comparing(layout::wasPrimary))
                .forEach(all::add);
        all.forEach(KermesServer::crash);
        all.forEach(KermesServer::close);
        context.close();
    }

    @Override
    public String toString() {
        return "Kermes at " + String.join(",", addresses());
    }

    @Override
    List<KermesServer> targets() {
        return servers();
    }

    private void load() {
        primaries().forEach(primary -> primary.runAll(context.seed.commandsFor(slot -> layout.serves(primary, slot))));
        awaitReady();
    }
}
