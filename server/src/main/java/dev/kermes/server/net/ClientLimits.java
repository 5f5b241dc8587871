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
    /** As in Redis, short replies pass any hard limit, so that one set too low can be seen and raised again. */
    private static final long LEAST_HARD_BYTES = 16 << 10;

    /** A client that neither reads nor can write for this long is waiting for itself. */
    private static final long DEADLOCK_MS = 30_000;

    private static final int UNAUTHENTICATED_BYTES = 1 << 20;

    /** Well above what io_uring can still receive for a client once reading has stopped. */
    private static final int LATE_BYTES = 16 << 20;

    /** With less, the client who would correct the setting could not get in. */
    private static final int SMALLEST_BUDGET = 128 << 10;

    private static final int RESERVED_DESCRIPTORS = 96;

    private final Config config;
    private final Stats stats;
    private final Log log;
    private final Collection<Connection> connections;
    private final long descriptorsForClients;
    private long queryBytes;
    private long backlogBytes;
    private long budgetBytes;
    private long ceilingBytes;
    private long sparedBytes;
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
        config.maxmemoryClients.follow(bytes -> setBudget());
        config.maxmemory.follow(bytes -> setBudget());
    }

    /** The ceiling holds for spared clients too. */
    private void setBudget() {
        // The rest of the heap is for copies: a buffer that grows, and a large write on its way to the log.
        long share = Runtime.getRuntime().maxMemory() / 3;
        long given = config.maxmemoryClientsBytes();
        budgetBytes = given == 0 ? share : Math.max(given, SMALLEST_BUDGET);
        ceilingBytes = Math.max(share, budgetBytes);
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

    /** Drops it if so much input that has not run is too much. */
    boolean isWithinInputLimit(Connection connection, long bytes) {
        long limit = connection.session.isAuthenticated() ? queryBytes : UNAUTHENTICATED_BYTES;
        if (bytes + connection.session.queuedBytes() > limit) {
            stats.queryLimitDrops++;
            drop(connection, "it reached the query buffer limit of " + limit + " bytes");
            return false;
        }
        return true;
    }

    /** Input that is {@code late}, since reading has stopped, is not the client's fault. It is judged when it runs. */
    boolean allowsInput(Connection connection, int count, boolean late) {
        long bytes = (long) connection.inbox.size() + count;
        if (!(late && bytes <= LATE_BYTES) && !isWithinInputLimit(connection, bytes)) {
            return false;
        }
        int growth = connection.inbox.capacityFor(count) - connection.inbox.bytes.length;
        return growth <= 0 || makeRoom(connection, growth);
    }

    boolean allowsOutput(Connection connection) {
        return isWithinHardLimit(connection) && makeRoom(connection, 0);
    }

    /** Drops it if not. */
    boolean isWithinHardLimit(Connection connection) {
        long hardBytes = outputLimit(connection).hardBytes();
        if (hardBytes > 0 && connection.unsentBytes() > Math.max(hardBytes, LEAST_HARD_BYTES)) {
            dropForOutput(connection);
            return false;
        }
        return true;
    }

    /** Brings the total up to date with what a connection holds now. */
    private void account(Connection connection) {
        account(connection, connection.footprint());
    }

    private void account(Connection connection, long bytes) {
        long spared = connection.session.isSpared() ? bytes : 0;
        totalBytes += bytes - connection.accountedBytes;
        sparedBytes += spared - connection.sparedBytes;
        connection.accountedBytes = bytes;
        connection.sparedBytes = spared;
    }

    /** As {@link #account}, and drops the largest clients if the total is too much. */
    void charge(Connection connection) {
        makeRoom(connection, 0);
    }

    void forget(Connection connection) {
        account(connection, 0);
    }

    /** Starts or stops the time that it has been over its soft limit. */
    void watchSoftLimit(Connection connection, long nowMs) {
        OutputLimits.Limit limit = outputLimit(connection);
        if (limit.softBytes() == 0 || connection.unsentBytes() <= limit.softBytes()) {
            connection.overSoftLimitSinceMs = Long.MAX_VALUE;
        } else {
            connection.overSoftLimitSinceMs = Math.min(connection.overSoftLimitSinceMs, nowMs);
        }
    }

    /** Applies the limits that depend on time. */
    void check(Connection connection, long nowMs) {
        OutputLimits.Limit limit = outputLimit(connection);
        watchSoftLimit(connection, nowMs);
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
        long counted = connection.session.isSpared() ? 0 : growth;
        while (totalBytes + growth > ceilingBytes || totalBytes - sparedBytes + counted > budgetBytes) {
            boolean anyone = totalBytes + growth > ceilingBytes;
            Connection largest = Collections.max(
                    connections,
                    Comparator.comparingLong(other -> anyone || !other.session.isSpared()
                            ? other.accountedBytes + (other == connection ? growth + 1 : 0)
                            : -1));
            stats.evictedClients++;
            drop(
                    largest,
                    "it is the largest, and all clients' buffers together reached "
                            + (anyone ? ceilingBytes : budgetBytes) + " bytes");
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
