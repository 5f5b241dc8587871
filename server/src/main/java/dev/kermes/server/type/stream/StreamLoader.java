package dev.kermes.server.type.stream;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.StreamId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import dev.kermes.server.persistence.RdbImport;

/** Builds a stream from an RDB's parts. The reader has checked the order of their ids. */
public final class StreamLoader {
    private final StreamValue stream;
    private final Slice key;
    private final List<Slice> words = new ArrayList<>();
    private StreamId entryId = StreamId.MIN;
    private long fieldsLeft;
    private @Nullable StreamGroup group;
    private @Nullable StreamConsumer consumer;
    private long unowned;

    public StreamLoader(StreamValue stream, Slice key) {
        this.stream = stream.create();
        this.key = key;
    }

    public void entry(StreamId id, long fields) {
        entryId = id;
        fieldsLeft = fields;
    }

    public void field(Slice name, Slice value) {
        words.add(name.copy());
        words.add(value.copy());
        if (--fieldsLeft == 0) {
            stream.add(entryId, words);
            words.clear();
        }
    }

    /** Early versions of Redis let XSETID contradict the counters. They are made to agree, so that a log can set them. */
    public void counters(StreamId last, StreamId maxDeleted, long entriesAdded) {
        stream.setCounters(
                last, maxDeleted.compareTo(last) > 0 ? last : maxDeleted, Math.max(entriesAdded, stream.length()));
    }

    public void group(Slice name, StreamId lastDelivered, long entriesRead) throws IOException {
        check(stream.group(name) == null, "holds the same group twice");
        group = stream.addGroup(name, lastDelivered, Math.max(entriesRead, StreamGroup.UNKNOWN));
    }

    public void pending(StreamId id, long deliveredAtMs, long deliveries) {
        group().addUnowned(id, Math.max(deliveredAtMs, 0), deliveries < 0 ? Long.MAX_VALUE : deliveries);
        unowned++;
    }

    public void consumer(Slice name, long seenAtMs, long activeAtMs) throws IOException {
        check(group().consumer(name) == null, "holds the same consumer twice");
        consumer = group().addConsumer(name, seenAtMs);
        consumer.setActiveAtMs(activeAtMs);
    }

    public void owned(StreamId id) throws IOException {
        check(group().adopt(id, Objects.requireNonNull(consumer)), "has a consumer with an entry that is not its own");
        unowned--;
    }

    public void finish() throws IOException {
        check(unowned == 0, "has a pending entry with no consumer");
    }

    private StreamGroup group() {
        return Objects.requireNonNull(group);
    }

    private void check(boolean condition, String complaint) throws IOException {
        if (!condition) {
            throw new RdbImport.Repeated(RdbImport.describe(key) + " " + complaint);
        }
    }
}
