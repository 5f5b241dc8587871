package dev.kermes.server.type.stream;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.StreamId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;

/**
 * Turns a stream into the commands that would build it again. XCLAIM makes only existing entries pending, but a pending
 * one may have been deleted. So the groups come first, and claim stand-ins that go before the real entries are added.
 */
final class StreamRewriter implements StreamVisitor {
    private final BiConsumer<String, List<Slice>> commands;
    private final Slice key;
    private Slice group = new Slice();
    private Slice consumer = new Slice();
    private long ownedLeft;

    StreamRewriter(BiConsumer<String, List<Slice>> commands, Slice key) {
        this.commands = commands;
        this.key = key;
    }

    @Override
    public boolean wantsGroupsFirst() {
        return true;
    }

    @Override
    public void group(StreamGroup source) {
        group = source.name();
        command(
                "XGROUP",
                "CREATE",
                key,
                group,
                source.lastDelivered(),
                "MKSTREAM",
                "ENTRIESREAD",
                source.entriesRead());
    }

    @Override
    public void consumer(StreamConsumer source) {
        consumer = source.name();
        ownedLeft = source.pendingCount();
        command("XGROUP", "CREATECONSUMER", key, group, consumer);
    }

    @Override
    public void owned(StreamGroup source, StreamId id) {
        PendingEntry entry = Objects.requireNonNull(source.pending(id));
        addStandIn(entry.id(), 1);
        commands.accept(
                "XCLAIM",
                ClaimEffects.arguments(
                        key, group, consumer, List.of(entry.id().text()), entry.deliveredAtMs(), entry.deliveries()));
        if (--ownedLeft == 0) {
            command("XTRIM", key, "MAXLEN", 0);
            command("XSETID", key, StreamId.MIN);
        }
    }

    @Override
    public void entry(StreamId id, List<Slice> words) {
        List<Slice> arguments = new ArrayList<>(List.of(key, id.text()));
        arguments.addAll(words);
        commands.accept("XADD", arguments);
    }

    @Override
    public void counters(StreamValue stream) {
        if (stream.length() == 0 && stream.groupCount() == 0) {
            addStandIn(StreamId.MIN.next(), 0);
        }
        command(
                "XSETID",
                key,
                stream.lastId(),
                "ENTRIESADDED",
                stream.entriesAdded(),
                "MAXDELETEDID",
                stream.maxDeletedId());
    }

    private void addStandIn(StreamId id, int maxLength) {
        command("XADD", key, "MAXLEN", maxLength, id, "", "");
    }

    private void command(String name, Object... words) {
        commands.accept(
                name,
                Arrays.stream(words)
                        .map(word -> word instanceof Slice slice ? slice : Slice.of(word.toString()))
                        .toList());
    }
}
