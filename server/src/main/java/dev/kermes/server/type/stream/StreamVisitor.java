package dev.kermes.server.type.stream;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.StreamId;
import dev.kermes.server.value.Elements;
import java.util.List;

/**
 * Takes the contents of a stream: chunks with their entries, the counters, and then each group with its pending entries,
 * its consumers and what those own. A view is valid only during the call.
 */
interface StreamVisitor extends Elements {
    /** Whether the groups should come before the chunks. */
    default boolean wantsGroupsFirst() {
        return false;
    }

    default void begin(StreamValue stream) {}

    default void chunk(int entries) {}

    /** The words are names and values in turn. */
    void entry(StreamId id, List<Slice> words);

    default void counters(StreamValue stream) {}

    default void group(StreamGroup group) {}

    default void pending(PendingEntry entry) {}

    /** Follows the group's pending entries. */
    default void consumers(StreamGroup group) {}

    default void consumer(StreamConsumer consumer) {}

    default void owned(StreamGroup group, StreamId id) {}
}
