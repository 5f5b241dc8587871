package dev.kermes.server.net;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.kermes.server.commands.Stats;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.OutputLimits;
import dev.kermes.server.log.Log;
import java.lang.management.ManagementFactory;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;

/** Keeps clients from exhausting the server, each by its own buffers or all together. One that would is dropped. */
final class ClientLimits {
    /** A client that neither reads nor can write for this long is waiting for itself. */
    private static final long DEADLOCK_MS = 30_000;

    private static final int UNAUTHENTICATED_BYTES = 1 << 20;

    private static final int RESERVED_DESCRIPTORS = 96;

    private final Config config;
    private final Stats stats;
    private final Log log;
    private final Collection<Connection> connections;
    private final long descriptorsForClients;
    private long queryBytes;
    private long backlogBytes;
    private long budgetBytes;
    private long totalBytes;

    ClientLimits(Config config, Stats stats, Log log, Collection<Connection> connections) {
        this.config = config;
        this.stats = stats;
        this.log = log;
        this.connections = connections;
        descriptorsForClients = ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                        && unix.getMaxFileDescriptorCount() > 0
                ? Math.max(1, unix.getMaxFileDescriptorCount() - RESERVED_DESCRIPTORS)
                : Long.MAX_VALUE;
        if (maxClients() < config.maxclients.get()) {
            log.warning("The limit on open files (ulimit -n) allows only " + maxClients() + " clients");
        }
        config.clientQueryBufferLimit.follow(bytes -> queryBytes = Math.min(bytes, Inbox.MAX_BYTES));
        config.clientBacklogLimit.follow(bytes -> backlogBytes = bytes);
        // The rest of the heap is for copies: a buffer that grows, and a large write on its way to the log.
        long share = Runtime.getRuntime().maxMemory() / 3;
        config.maxmemoryClients.follow(bytes -> budgetBytes = bytes == 0 ? share : bytes);
    }

    /** As {@code maxclients} says, unless they would take the descriptors that the data files need. */
    long maxClients() {
        return Math.min(config.maxclients.get(), descriptorsForClients);
    }

    long backlogBytes() {
        return backlogBytes;
    }

    long totalBytes() {
        return totalBytes;
    }

    /** Whether it has yet to authenticate. */
    boolean isStranger(Connection connection) {
        return !connection.session.isAuthenticated()
                && !config.requirepass.get().isEmpty();
    }

    boolean allowsInput(Connection connection, int count) {
        long limit = isStranger(connection) ? UNAUTHENTICATED_BYTES : queryBytes;
        if ((long) connection.inbox.size() + connection.session.queuedBytes() + count > limit) {
            stats.queryLimitDrops++;
            drop(connection, "it reached the query buffer limit of " + limit + " bytes");
            return false;
        }
        int growth = connection.inbox.capacityFor(count) - connection.inbox.bytes.length;
        return growth <= 0 || makeRoom(connection, growth);
    }

    boolean allowsOutput(Connection connection) {
        long hardBytes = outputLimit(connection).hardBytes();
        if (hardBytes > 0 && connection.unsentBytes() > hardBytes) {
            dropForOutput(connection);
            return false;
        }
        return makeRoom(connection, 0);
    }

    /** Brings the total up to date with what a connection holds now. */
    private void account(Connection connection) {
        long bytes = connection.footprint();
        totalBytes += bytes - connection.accountedBytes;
        connection.accountedBytes = bytes;
    }

    /** As {@link #account}, and drops the largest clients if the total is too much. */
    void charge(Connection connection) {
        makeRoom(connection, 0);
    }

    void forget(Connection connection) {
        totalBytes -= connection.accountedBytes;
        connection.accountedBytes = 0;
    }

    /** Applies the limits that depend on time. */
    void check(Connection connection, long nowMs) {
        OutputLimits.Limit limit = outputLimit(connection);
        if (limit.softBytes() == 0 || connection.unsentBytes() <= limit.softBytes()) {
            connection.overSoftLimitSinceMs = nowMs;
        }
        long idleMs = nowMs - connection.session.lastActiveMs();
        boolean waits = connection.session.isBlocked() || connection.session.isListening();
        if (nowMs - connection.overSoftLimitSinceMs > limit.softSeconds() * 1000) {
            dropForOutput(connection);
        } else if (connection.isBackedUp() && nowMs - connection.lastSentMs > DEADLOCK_MS) {
            stats.outputLimitDrops++;
            drop(connection, "it reached client-backlog-limit, and has read no reply for 30 seconds");
        } else if (config.timeout.get() > 0 && !waits && idleMs > config.timeout.get() * 1000) {
            log.verbose("Closing idle client " + connection.address());
            connection.drop();
        } else if (idleMs > 2000) {
            connection.trim();
        }
        account(connection);
    }

    /** Drops the largest clients until all fit. Returns false if this one was among them. */
    private boolean makeRoom(Connection connection, long growth) {
        account(connection);
        while (totalBytes + growth > budgetBytes) {
            Connection largest = Collections.max(
                    connections,
                    Comparator.comparingLong(other -> other.accountedBytes + (other == connection ? growth + 1 : 0)));
            stats.evictedClients++;
            drop(largest, "it is the largest, and all clients' buffers together reached " + budgetBytes + " bytes");
            if (largest == connection) {
                return false;
            }
        }
        return true;
    }

    private OutputLimits.Limit outputLimit(Connection connection) {
        OutputLimits limits = config.clientOutputBufferLimit.get();
        return connection.session.isListening() ? limits.pubsub() : limits.normal();
    }

    private void dropForOutput(Connection connection) {
        stats.outputLimitDrops++;
        drop(connection, "it reached client-output-buffer-limit");
    }

    private void drop(Connection connection, String reason) {
        log.warning("Closing client " + connection.address() + ": " + reason);
        connection.drop();
        account(connection);
    }
}
