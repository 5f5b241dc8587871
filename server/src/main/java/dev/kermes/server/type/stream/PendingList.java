package dev.kermes.server.type.stream;

import dev.kermes.protocol.rdb.StreamId;
import org.jspecify.annotations.Nullable;

/** The pending entries of a group or of one consumer, in the order of their ids. */
interface PendingList {
    long pendingCount();

    /** The first with this id or a higher one. */
    @Nullable
    PendingEntry pendingFrom(StreamId id);
}
