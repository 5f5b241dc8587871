package dev.kermes.server.types;

import dev.kermes.protocol.rdb.StreamId;

/** One step of {@link Stream#export}. The cursor says which tree holds the item to pass on next, and its path there. */
final class StreamWalk {
    private static final int DONE = 0;
    private static final int CHUNKS = 1;
    private static final int NAMES = 2;
    private static final int PENDING = 3;
    private static final int OWNED = 4;

    /** So many bytes of entries weigh as much as one element. */
    private static final int ELEMENT_BYTES = 64;

    private final Stream stream;
    private final StreamParts to;
    private int section;
    private long item;

    StreamWalk(Stream stream, StreamParts to) {
        this.stream = stream;
        this.to = to;
    }

    long run(long cursor, int count) {
        if (cursor != 0) {
            section = (int) (cursor >>> IdTree.PATH_BITS);
            item = tree().at(cursor);
        } else if (to.wantsGroupsFirst()) {
            to.begin(stream);
            toName(0);
        } else {
            to.begin(stream);
            toChunk(stream.chunks().first());
        }
        for (long left = count; left > 0 && section != DONE; ) {
            left -= section == CHUNKS ? passChunk() : passOfGroup();
        }
        return section == DONE ? 0 : (long) section << IdTree.PATH_BITS | tree().pathOf(item);
    }

    private int passChunk() {
        StreamChunk chunk = stream.chunk(item);
        to.chunk(chunk.count());
        for (int offset = chunk.first(); offset < chunk.end(); ) {
            offset = chunk.read(offset);
            to.entry(chunk.id(), chunk.words());
        }
        toChunk(stream.chunks().next(item));
        return chunk.count() + chunk.end() / ELEMENT_BYTES;
    }

    private int passOfGroup() {
        IdTree tree = tree();
        long scope = tree.scope(item);
        StreamGroup group = new StreamGroup(stream, stream.names().find(Roster.groupScope(scope), StreamId.MIN));
        boolean ofGroup = scope == group.scope;
        if (section == NAMES && ofGroup) {
            to.group(group);
        } else if (section == NAMES) {
            to.consumer(new StreamConsumer(group, item));
        } else if (ofGroup) {
            to.pending(group.pendingAt(item));
        } else {
            to.owned(group.pendingAt(stream.pending().find(group.scope, tree.id(item))));
        }
        if (section == NAMES) {
            section = ofGroup ? PENDING : OWNED;
            item = tree().within(scope, tree().ceiling(scope, StreamId.MIN));
        } else {
            item = tree.next(item);
        }
        if (item == 0) {
            if (ofGroup) {
                to.consumers(group);
            }
            toName(scope + 1);
        }
        return 1;
    }

    private void toChunk(long next) {
        item = next;
        section = item == 0 ? DONE : CHUNKS;
        if (item == 0) {
            to.counters(stream);
            if (!to.wantsGroupsFirst()) {
                toName(0);
            }
        }
    }

    private void toName(long lowestScope) {
        item = stream.names().ceiling(lowestScope, StreamId.MIN);
        section = item == 0 ? DONE : NAMES;
        if (item == 0 && to.wantsGroupsFirst()) {
            toChunk(stream.chunks().first());
        }
    }

    private IdTree tree() {
        return switch (section) {
            case CHUNKS -> stream.chunks();
            case NAMES -> stream.names();
            case PENDING -> stream.pending();
            default -> stream.owned();
        };
    }
}
