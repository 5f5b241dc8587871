package dev.kermes.server.types;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.types.ChunkRing.Place;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A list: one {@link Chunk} in the cell while it is small, and a {@link Chain} of them when it is large. */
public final class Sequence implements Value {
    /** Visits elements in one direction. It must not pass the last one, or outlive a change. */
    public final class Walk {
        private final Memory memory = cell.memory();
        private final boolean rightwards;
        private int number;

        /** The border between what has been visited and what has not. */
        private long border;

        private long limit;

        private Walk(End from, long skipped) {
            rightwards = from == End.LEFT;
            long index = rightwards ? skipped : size() - 1 - skipped;
            Place place = chain == null ? new Place(new PackedChunk(cell), 0, (int) index) : chain.locate(index);
            number = place.number();
            border = place.chunk().seek(rightwards ? place.index() : place.index() + 1);
            limit = rightwards ? place.chunk().end() : place.chunk().first();
        }

        public Slice next() {
            return ListElement.read(memory, step());
        }

        public void replyNext(RespWriter reply) {
            ListElement.reply(memory, step(), reply);
        }

        /** Goes past the next equal element among so many, and returns how many came before it; -1 if there is none. */
        public long find(Slice wanted, long elements) {
            ListElement element = new ListElement(wanted);
            for (long passed = 0; passed < elements; passed++) {
                if (element.isAt(memory, step())) {
                    return passed;
                }
            }
            return -1;
        }

        private long step() {
            if (border == limit) {
                number += rightwards ? 1 : -1;
                Chunk chunk = Objects.requireNonNull(chain).ring.get(number);
                border = rightwards ? chunk.first() : chunk.end();
                limit = rightwards ? chunk.end() : chunk.first();
            }
            long passed = border;
            border = rightwards ? ListElement.next(memory, passed) : ListElement.previous(memory, passed);
            return rightwards ? passed : border;
        }
    }

    private final Cell cell;

    /** Null while the list is packed. */
    private @Nullable Chain chain;

    Sequence(Cell cell) {
        this.cell = cell;
        chain = cell.encoding() == Encoding.CHAINED_LIST ? new Chain(cell) : null;
    }

    @Override
    public long size() {
        return chain == null ? new PackedChunk(cell).count() : chain.size();
    }

    /** Starts at an end, after skipping fewer elements than there are. */
    public Walk walk(End from, long skipped) {
        return new Walk(from, skipped);
    }

    public void push(End end, Slice bytes) {
        ListElement element = new ListElement(bytes);
        makeRoomFor(element);
        push(end, element);
    }

    /** Gives the element an index from 0 to {@link #size}. */
    public void insert(long index, Slice bytes) {
        ListElement element = new ListElement(bytes);
        makeRoomFor(element);
        if (chain == null) {
            new PackedChunk(cell).insert((int) index, element);
        } else {
            chain.insert(index, element);
        }
    }

    public void set(long index, Slice bytes) {
        ListElement element = new ListElement(bytes);
        makeRoomFor(element);
        if (chain == null) {
            new PackedChunk(cell).replace((int) index, element);
        } else {
            chain.set(index, element);
            packIfSmall();
        }
    }

    /** Takes the element at one end to the other. If it fails, nothing changed. */
    public void rotate(End from) {
        push(
                from == End.LEFT ? End.RIGHT : End.LEFT,
                new ListElement(walk(from, 0).next()));
        drop(from, 1);
    }

    /** Removes elements that are there, at an end. */
    public void drop(End end, long elements) {
        if (chain != null) {
            chain.drop(end, elements);
            packIfSmall();
        } else if (elements > 0) {
            Chunk chunk = new PackedChunk(cell);
            chunk.remove(end == End.LEFT ? 0 : chunk.count() - (int) elements, (int) elements);
        }
    }

    /** Removes up to {@code most} equal elements, those nearest to an end, and returns how many. */
    public long removeEqual(Slice bytes, End from, long most) {
        ListElement element = new ListElement(bytes);
        if (chain == null) {
            return new PackedChunk(cell).removeEqual(element, from, most);
        }
        long removed = chain.removeEqual(element, from, most);
        if (removed > 0) {
            packIfSmall();
        }
        return removed;
    }

    @Override
    public void element(Slice element) {
        push(End.RIGHT, element);
    }

    /** The cursor is the number of a chunk. */
    @Override
    public long export(long cursor, int count, Elements to) {
        if (chain == null) {
            export(new PackedChunk(cell), to);
            return 0;
        }
        int chunks = chain.ring.count();
        long number = cursor;
        for (long passed = 0; number < chunks && passed < count; number++) {
            Chunk chunk = chain.ring.get((int) number);
            export(chunk, to);
            // Long elements weigh more, so that a step stays short.
            passed += Math.max(chunk.count(), chunk.bytes() / 256);
        }
        return number < chunks ? number : 0;
    }

    @Override
    public long compact(long cursor) {
        return chain == null ? 0 : chain.ring.compact(cursor);
    }

    @Override
    public void release() {
        if (chain != null) {
            chain.ring.release();
        }
    }

    private void export(Chunk chunk, Elements to) {
        Memory memory = cell.memory();
        for (long at = chunk.first(); at < chunk.end(); at = ListElement.next(memory, at)) {
            to.element(ListElement.read(memory, at));
        }
    }

    private void push(End end, ListElement element) {
        if (chain == null) {
            new PackedChunk(cell).push(end, element);
        } else {
            chain.push(end, element);
        }
    }

    private void makeRoomFor(ListElement element) {
        if (chain == null && !new PackedChunk(cell).hasRoomFor(1, element.size())) {
            chain = Chain.convert(cell);
        }
    }

    private void packIfSmall() {
        if (chain != null && chain.tryToPack(cell)) {
            chain = null;
        }
    }
}
