package dev.kermes.server.type.stream;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.StreamId;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A consumer group: how far it has read, its consumers, and the entries that they have yet to acknowledge. */
final class StreamGroup extends GroupRecord {
    /** In place of a count of entries that cannot be told. */
    static final long UNKNOWN = -1;

    static final int FIELD_BYTES = 32;
    private static final int ENTRIES_READ = 16;
    private static final int CONSUMERS = 24;

    static final int PENDING_BYTES = 20;
    private static final int DELIVERED = IdTree.VALUE;
    private static final int DELIVERIES = DELIVERED + 8;
    private static final int OWNER = DELIVERIES + 8;

    private final IdTree pending;
    private final IdTree owned;

    StreamGroup(StreamValue stream, long item) {
        super(stream, item);
        pending = stream.pending();
        owned = stream.owned();
    }

    StreamId lastDelivered() {
        return stream.getId(fields);
    }

    /** How many entries the stream had been given when it got the last delivered one, or {@link #UNKNOWN}. */
    long entriesRead() {
        return memory.getLong(fields + ENTRIES_READ);
    }

    void setPosition(StreamId lastDelivered, long entriesRead) {
        stream.putId(fields, lastDelivered);
        memory.putLong(fields + ENTRIES_READ, entriesRead);
    }

    /** Moves on to the next entry, which has this id. */
    void advanceTo(StreamId id) {
        boolean counted = entriesRead() != UNKNOWN && !stream.hasGapFrom(id);
        setPosition(id, counted ? StreamValue.increment(entriesRead()) : stream.entriesAddedUpTo(id));
    }

    /** The number of entries that are still to be delivered, or null if gaps hide it. */
    @Nullable
    Long lag() {
        boolean counted = stream.entriesAdded() > 0 && entriesRead() != UNKNOWN && !stream.hasGapFrom(lastDelivered());
        long read = counted ? entriesRead() : stream.entriesAddedUpTo(lastDelivered());
        return read == UNKNOWN ? null : stream.entriesAdded() - read;
    }

    long consumerCount() {
        return memory.getLong(fields + CONSUMERS);
    }

    @Nullable
    StreamConsumer consumer(Slice name) {
        long item = GroupIndex.ofConsumers(this).find(name);
        return item == 0 ? null : new StreamConsumer(this, item);
    }

    /** In the order of their names. */
    List<StreamConsumer> consumers(Predicate<StreamConsumer> wanted) {
        return GroupIndex.ofConsumers(this).list(item -> new StreamConsumer(this, item), wanted);
    }

    /** The name must be new. */
    StreamConsumer addConsumer(Slice name, long nowMs) {
        long item = GroupIndex.ofConsumers(this).add(name, StreamConsumer.FIELD_BYTES);
        StreamConsumer consumer = new StreamConsumer(this, item);
        consumer.setSeenAtMs(nowMs);
        consumer.setActiveAtMs(StreamConsumer.NEVER);
        memory.putLong(fields + CONSUMERS, consumerCount() + 1);
        return consumer;
    }

    /** Its pending entries go with it. */
    void removeConsumer(StreamConsumer consumer) {
        for (long item = owned.first(consumer.scope); item != 0; item = owned.next(item)) {
            pending.remove(scope, owned.id(item));
            countPending(-1);
        }
        dismiss(consumer.scope);
    }

    @Nullable
    PendingEntry pending(StreamId id) {
        return read(pending.find(scope, id));
    }

    @Override
    public @Nullable PendingEntry pendingFrom(StreamId id) {
        return read(pending.within(scope, pending.ceiling(scope, id)));
    }

    @Nullable
    PendingEntry lastPending() {
        return read(pending.within(scope, pending.floor(scope, StreamId.MAX)));
    }

    StreamConsumer ownerOf(PendingEntry entry) {
        return consumer(entry.owner());
    }

    /** Makes an entry pending for a consumer, whether it was for another or not. */
    void assign(StreamId id, StreamConsumer to, long deliveredAtMs, long deliveries) {
        long before = pending.size();
        long item = pending.add(scope, id);
        boolean isNew = pending.size() > before;
        int owner = memory.getInt(item + OWNER);
        if (owner != (int) to.scope) {
            try {
                owned.add(to.scope, id);
            } catch (RuntimeException e) {
                if (isNew) {
                    pending.remove(scope, id);
                }
                throw e;
            }
            if (!isNew) {
                disown(id, consumer(owner));
            }
            to.countPending(1);
        }
        countPending(isNew ? 1 : 0);
        memory.putInt(item + OWNER, (int) to.scope);
        setDelivery(item, deliveredAtMs, deliveries);
    }

    /** Returns whether the entry was pending. */
    boolean acknowledge(StreamId id) {
        long item = pending.find(scope, id);
        if (item != 0) {
            disown(id, consumer(memory.getInt(item + OWNER)));
            pending.remove(scope, id);
            countPending(-1);
        }
        return item != 0;
    }

    /** For a file, which names the owners later. The id must be new. */
    void addUnowned(StreamId id, long deliveredAtMs, long deliveries) {
        setDelivery(pending.add(scope, id), deliveredAtMs, deliveries);
        countPending(1);
    }

    /** Gives such an entry its owner. Returns false if there is none with this id, or it has one. */
    boolean adopt(StreamId id, StreamConsumer owner) {
        long item = pending.find(scope, id);
        if (item == 0 || memory.getInt(item + OWNER) != 0) {
            return false;
        }
        owned.add(owner.scope, id);
        owner.countPending(1);
        memory.putInt(item + OWNER, (int) owner.scope);
        return true;
    }

    void remove() {
        GroupIndex consumers = GroupIndex.ofConsumers(this);
        for (long item = consumers.any(); item != 0; item = consumers.any()) {
            dismiss(stream.names().scope(item));
        }
        pending.removeAll(scope);
        stream.names().remove(scope, StreamId.MIN);
    }

    private void setDelivery(long item, long deliveredAtMs, long deliveries) {
        memory.putLong(item + DELIVERED, deliveredAtMs);
        memory.putLong(item + DELIVERIES, deliveries);
    }

    private void dismiss(long consumerScope) {
        owned.removeAll(consumerScope);
        stream.names().remove(consumerScope, StreamId.MIN);
        memory.putLong(fields + CONSUMERS, consumerCount() - 1);
    }

    private void disown(StreamId id, StreamConsumer owner) {
        owned.remove(owner.scope, id);
        owner.countPending(-1);
    }

    private StreamConsumer consumer(int number) {
        return new StreamConsumer(this, stream.names().find(scope | number, StreamId.MIN));
    }

    private @Nullable PendingEntry read(long item) {
        return item == 0 ? null : pendingAt(item);
    }

    PendingEntry pendingAt(long item) {
        return new PendingEntry(
                pending.id(item),
                memory.getLong(item + DELIVERED),
                memory.getLong(item + DELIVERIES),
                memory.getInt(item + OWNER));
    }
}
