package dev.kermes.server.type.stream;

import dev.kermes.protocol.rdb.StreamId;
import org.jspecify.annotations.Nullable;

/** An entry that was delivered and not acknowledged. {@link StreamGroup#ownerOf} resolves the owner's number. */
record PendingEntry(StreamId id, long deliveredAtMs, long deliveries, int owner) {
    long idleMs(long nowMs) {
        return Math.max(nowMs - deliveredAtMs, 0);
    }

    /** The one after it in a list, which need not hold this one any more. */
    @Nullable
    PendingEntry next(PendingList list) {
        return id.equals(StreamId.MAX) ? null : list.pendingFrom(id.next());
    }
}
