package dev.kermes.server.type.stream;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.StreamId;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Fills a new stream with the parts of another. */
final class StreamBuilder implements StreamVisitor {
    private final StreamValue stream;
    private @Nullable StreamGroup group;
    private @Nullable StreamConsumer consumer;

    StreamBuilder(StreamValue stream) {
        this.stream = stream;
    }

    @Override
    public void entry(StreamId id, List<Slice> words) {
        stream.add(id, words);
    }

    @Override
    public void counters(StreamValue source) {
        stream.setCounters(source.lastId(), source.maxDeletedId(), source.entriesAdded());
    }

    @Override
    public void group(StreamGroup source) {
        group = stream.addGroup(source.name(), source.lastDelivered(), source.entriesRead());
    }

    @Override
    public void consumer(StreamConsumer source) {
        consumer = Objects.requireNonNull(group).addConsumer(source.name(), source.seenAtMs());
        consumer.setActiveAtMs(source.activeAtMs());
    }

    @Override
    public void owned(StreamGroup source, StreamId id) {
        PendingEntry entry = Objects.requireNonNull(source.pending(id));
        Objects.requireNonNull(group)
                .assign(entry.id(), Objects.requireNonNull(consumer), entry.deliveredAtMs(), entry.deliveries());
    }
}
