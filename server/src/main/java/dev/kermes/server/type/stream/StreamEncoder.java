package dev.kermes.server.type.stream;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.RdbWriter;
import dev.kermes.protocol.rdb.StreamId;
import dev.kermes.protocol.rdb.StreamWriter;
import java.util.List;

/** A stream in the RDB format, with a node for each chunk. */
final class StreamEncoder implements StreamVisitor {
    private final RdbWriter out;
    private final StreamWriter writer;

    StreamEncoder(RdbWriter out) {
        this.out = out;
        writer = new StreamWriter(out);
    }

    @Override
    public void begin(StreamValue stream) {
        out.count(stream.chunkCount());
    }

    @Override
    public void chunk(int entries) {
        writer.node(entries);
    }

    @Override
    public void entry(StreamId id, List<Slice> words) {
        writer.entry(id, words);
    }

    @Override
    public void counters(StreamValue stream) {
        writer.counters(
                stream.length(),
                stream.bottomId(),
                stream.lastId(),
                stream.maxDeletedId(),
                stream.entriesAdded(),
                stream.groupCount());
    }

    @Override
    public void group(StreamGroup group) {
        writer.group(group.name(), group.lastDelivered(), group.entriesRead(), group.pendingCount());
    }

    @Override
    public void pending(PendingEntry entry) {
        writer.pending(entry.id(), entry.deliveredAtMs(), entry.deliveries());
    }

    @Override
    public void consumers(StreamGroup group) {
        out.count(group.consumerCount());
    }

    @Override
    public void consumer(StreamConsumer consumer) {
        writer.consumer(consumer.name(), consumer.seenAtMs(), consumer.pendingCount());
    }

    @Override
    public void owned(StreamGroup group, StreamId id) {
        writer.owned(id);
    }
}
