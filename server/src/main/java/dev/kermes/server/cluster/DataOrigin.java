package dev.kermes.server.cluster;

import dev.kermes.server.cluster.bus.ClusterNode;
import dev.kermes.server.cluster.bus.Slots;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.replication.Replication;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Whose data this node holds, and how old it is. A replica that has been given another primary holds nothing of that
 * one's until it has synced, so it must neither serve reads for it nor take its place. The exception is a primary that
 * has taken over the very slots of the one before.
 */
final class DataOrigin {
    private static final long NEVER = Long.MIN_VALUE;

    private final ClusterNode myself;
    private final Keyspace keys;
    private final Replication replication;
    private final LongSupplier clockMs;
    private @Nullable ClusterNode source;
    private List<Slots.Range> slots = List.of();
    private long linkedMs = NEVER;

    DataOrigin(ClusterNode myself, Keyspace keys, Replication replication, LongSupplier clockMs) {
        this.keys = keys;
        this.myself = myself;
        this.replication = replication;
        this.clockMs = clockMs;
        source = myself.primary();
        slots = Objects.requireNonNullElse(source, myself).ranges();
    }

    /** A replica that has found no data at start holds nobody's. */
    void onEmptyStart() {
        source = null;
        slots = List.of();
    }

    /** Call it often. */
    void update() {
        ClusterNode primary = myself.primary();
        if (myself.isPrimary()) {
            source = null;
            slots = myself.ranges();
            linkedMs = NEVER;
        } else if (primary != null && replication.isLinkUp()) {
            source = primary;
            slots = primary.ranges();
            linkedMs = clockMs.getAsLong();
        }
    }

    /** Whether a replica's data is its primary's, however old. It is not if it has had to make room for a new copy. */
    boolean isOfPrimary() {
        ClusterNode primary = myself.primary();
        return primary != null
                && !keys.context().isLoading()
                && (replication.isLinkUp()
                        || primary.equals(source)
                        || (!slots.isEmpty() && slots.equals(primary.ranges())));
    }

    long silenceMs() {
        if (replication.isLinkUp()) {
            return replication.silentMs();
        }
        return linkedMs != NEVER && isOfPrimary() ? clockMs.getAsLong() - linkedMs : Long.MAX_VALUE;
    }

    /** Replicas are ranked by this, so one in another shard's stream counts for nothing. */
    long offset() {
        return myself.isPrimary() || isOfPrimary() ? replication.offset() : 0;
    }
}
