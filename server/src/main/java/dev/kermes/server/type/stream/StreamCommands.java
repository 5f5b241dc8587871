package dev.kermes.server.type.stream;

import static dev.kermes.server.type.stream.StreamType.STREAM;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.StreamId;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.value.EncodingLimits;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Commands that add and remove the entries of a stream. */
final class StreamCommands {
    /** Redis could not load a larger one. */
    private static final long MAX_ENTRY_BYTES = 1 << 30;

    private static final Slice MAXLEN = Slice.of("MAXLEN");

    /** What XADD is told of the id: nothing, its time, or all of it. */
    private record Wish(@Nullable StreamId id, boolean whole) {
        static Wish parse(Slice word) {
            int length = word.length();
            if (word.is("*")) {
                return new Wish(null, false);
            }
            boolean open = length > 2 && word.at(length - 1) == '*' && word.at(length - 2) == '-';
            return new Wish(StreamIds.exact(open ? Slice.of(word.part(0, length - 1) + "0") : word), !open);
        }

        StreamId after(StreamId last, long nowMs) {
            if (last.equals(StreamId.MAX)) {
                throw new CommandException(
                        "ERR The stream has exhausted the last possible ID, unable to add more items");
            }
            if (id == null) {
                return Long.compareUnsigned(nowMs, last.ms()) > 0 ? new StreamId(nowMs, 0) : last.next();
            }
            StreamId chosen = !whole && id.ms() == last.ms() ? new StreamId(id.ms(), last.sequence() + 1) : id;
            if (chosen.compareTo(last) <= 0) {
                throw new CommandException(
                        "ERR The ID specified in XADD is equal or smaller than the target stream top item");
            }
            return chosen;
        }
    }

    private final EncodingLimits limits;

    StreamCommands(EncodingLimits limits) {
        this.limits = limits;
    }

    void register(Handlers handlers) {
        handlers.add("XADD", this::xadd);
        handlers.add("XTRIM", this::xtrim);
        handlers.add("XDEL", StreamCommands::xdel);
        handlers.add("XSETID", StreamCommands::xsetid);
        handlers.add("XLEN", (args, keys, reply) -> {
            StreamValue stream = keys.read(args.get(1), STREAM);
            reply.integer(stream == null ? 0 : stream.length());
        });
    }

    private void xadd(Args args, Keyspace keys, RespWriter reply) {
        TrimOptions trimming = new TrimOptions();
        boolean create = true;
        int at = 2;
        for (int last = 0; at > last && at < args.count(); ) {
            last = at;
            boolean existing = args.is(at, "NOMKSTREAM");
            create &= !existing;
            at = existing ? at + 1 : trimming.read(args, at);
        }
        Wish wish = at < args.count() ? Wish.parse(args.get(at)) : null;
        trimming.check(false, keys.isReplaying());
        if (wish == null || args.count() - at < 3 || (args.count() - at) % 2 == 0) {
            throw args.wrongCount();
        }
        if (wish.whole && StreamId.MIN.equals(wish.id)) {
            throw new CommandException("ERR The ID specified in XADD must be greater than 0-0");
        }
        Slice key = args.get(1);
        List<Slice> words = fields(args, at + 1);
        long trimmed;
        try (Edit<StreamValue> edit = create ? keys.editOrCreate(key, STREAM) : keys.edit(key, STREAM)) {
            if (edit == null) {
                reply.nullBulk();
                return;
            }
            StreamValue stream = edit.value().create();
            StreamId id = wish.after(stream.lastId(), keys.nowMs());
            edit.makeRoom(); // Nothing may fail once the effect is logged.
            stream.add(id, words);
            trimmed = trimming.apply(stream, limits);
            edit.changed(StreamType.XADD);
            Slice text = id.text();
            if (keys.effects().isLogging() && (!wish.whole || trimming.isApproximate())) {
                List<Slice> effect = new ArrayList<>(
                        trimmed > 0 ? List.of(key, MAXLEN, Slice.of(stream.length()), text) : List.of(key, text));
                effect.addAll(words);
                keys.effects().log("XADD", effect);
            }
            reply.bulk(text);
        }
        if (trimmed > 0) {
            keys.notifyEvent(key, StreamType.XTRIM);
        }
    }

    private static List<Slice> fields(Args args, int first) {
        List<Slice> words = args.from(first);
        long bytes = 0;
        for (Slice word : words) {
            bytes += word.length();
        }
        if (bytes > MAX_ENTRY_BYTES) {
            throw new CommandException("ERR Elements are too large to be stored");
        }
        return words;
    }

    private void xtrim(Args args, Keyspace keys, RespWriter reply) {
        TrimOptions trimming = new TrimOptions();
        for (int at = 2; at < args.count(); ) {
            int next = trimming.read(args, at);
            if (next == at) {
                throw CommandException.syntax();
            }
            at = next;
        }
        trimming.check(true, keys.isReplaying());
        try (Edit<StreamValue> edit = keys.edit(args.get(1), STREAM)) {
            long trimmed = edit == null ? 0 : trimming.apply(edit.value(), limits);
            if (edit != null && trimmed > 0) {
                edit.changed(StreamType.XTRIM, trimmed);
                keys.effects()
                        .log("XTRIM", args.get(1), MAXLEN, Slice.of(edit.value().length()));
            }
            reply.integer(trimmed);
        }
    }

    private static void xdel(Args args, Keyspace keys, RespWriter reply) {
        try (Edit<StreamValue> edit = keys.edit(args.get(1), STREAM)) {
            long deleted = 0;
            if (edit != null) {
                for (StreamId id : StreamIds.all(args, 2)) {
                    deleted += edit.value().delete(id) ? 1 : 0;
                }
                if (deleted > 0) {
                    edit.changed(StreamType.XDEL, deleted);
                }
            }
            reply.integer(deleted);
        }
    }

    private static void xsetid(Args args, Keyspace keys, RespWriter reply) {
        StreamId id = StreamIds.exact(args.get(2));
        StreamId maxDeleted = StreamId.MIN;
        long added = -1;
        for (int i = 3; i < args.count(); i += 2) {
            if (i + 1 < args.count() && args.is(i, "ENTRIESADDED")) {
                added = args.integer(i + 1);
                if (added < 0) {
                    throw new CommandException("ERR entries_added must be positive");
                }
            } else if (i + 1 < args.count() && args.is(i, "MAXDELETEDID")) {
                maxDeleted = StreamIds.exact(args.get(i + 1));
                notBelow(id, maxDeleted, "the provided max_deleted_entry_id");
            } else {
                throw CommandException.syntax();
            }
        }
        try (Edit<StreamValue> edit = keys.edit(args.get(1), STREAM)) {
            if (edit == null) {
                throw CommandException.noSuchKey();
            }
            StreamValue stream = edit.value();
            notBelow(id, stream.maxDeletedId(), "current max_deleted_entry_id");
            notBelow(id, stream.topId(), "the target stream top item");
            if (added >= 0 && added < stream.length()) {
                throw new CommandException(
                        "ERR The entries_added specified in XSETID is smaller than the target stream length");
            }
            stream.setCounters(
                    id,
                    maxDeleted.equals(StreamId.MIN) ? stream.maxDeletedId() : maxDeleted,
                    added < 0 ? stream.entriesAdded() : added);
            edit.changed(StreamType.XSETID);
            reply.ok();
        }
    }

    private static void notBelow(StreamId id, StreamId bound, String boundName) {
        if (id.compareTo(bound) < 0) {
            throw new CommandException("ERR The ID specified in XSETID is smaller than " + boundName);
        }
    }
}
