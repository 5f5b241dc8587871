package dev.kermes.server.type.topk;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.sketch.SketchShape;
import dev.kermes.protocol.rdb.topk.TopKShape;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.structure.Murmur;
import dev.kermes.server.type.sketch.PagedBytes;
import dev.kermes.server.type.sketch.Sketch;
import dev.kermes.server.value.Cell;
import dev.kermes.server.value.Elements;
import java.nio.ByteBuffer;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;

/**
 * A Top-K list by the HeavyKeeper algorithm. An item has one bucket in each row, which counts for the item whose
 * fingerprint it holds, and which other items wear down by {@link Decay}. A {@link TopKHeap} has the items with the
 * highest counts.
 *
 * <p>The decay's random numbers follow from a clock that counts the additions. It is saved with the list, so a replica
 * or a replayed log makes the same draws.
 */
public final class TopK extends Sketch {
    private static final int WIDTH = 0;
    private static final int DECAY = 8;

    /** The size of the items' blocks. */
    private static final int ITEM_BYTES = 16;

    private static final int DEPTH = 24;
    private static final int CLOCK = 28;
    private static final int FIELD_BYTES = 32;

    private static final int FINGERPRINT_SEED = 1919;
    private static final long MAX_COUNT = 0xffffffffL;

    /** So many slots make a step. */
    private static final int STEP = 1024;

    TopK(Cell cell) {
        super(cell, FIELD_BYTES, PagedBytes.HANDLE_BYTES);
    }

    static long bytesFor(TopKShape shape) {
        return shape.bytes(TopKShape.BUCKETS) + shape.k() * TopKHeap.SLOT_BYTES;
    }

    @Override
    public TopKShape shape() {
        return new TopKShape(heap().size(), getLong(WIDTH), getInt(DEPTH), getDouble(DECAY));
    }

    @Override
    protected void create(Slice header) {
        TopKShape shape = TopKShape.ofHeader(header);
        createFields();
        putLong(WIDTH, shape.width());
        putDouble(DECAY, shape.decay());
        putInt(DEPTH, (int) shape.depth());
        addPart(shape.bytes(TopKShape.BUCKETS));
        addPart(shape.k() * TopKHeap.SLOT_BYTES);
        addItemBytes(0);
    }

    TopKHeap heap() {
        return new TopKHeap(part(TopKShape.HEAP));
    }

    boolean contains(Slice item) {
        return heap().indexOf(item, fingerprint(item)) >= 0;
    }

    /** An item in the heap is not judged by a bucket that has fallen below the heap's least count. */
    long estimate(Slice item) {
        int fingerprint = fingerprint(item);
        PagedBytes buckets = part(TopKShape.BUCKETS);
        long width = getLong(WIDTH);
        long highest = 0;
        for (int row = getInt(DEPTH) - 1; row >= 0; row--) {
            long bucket = memory.getLong(bucket(buckets, width, row, item));
            highest = (int) bucket == fingerprint ? Math.max(highest, bucket >>> Integer.SIZE) : highest;
        }
        return highest > 0 && highest < heap().count(0) && contains(item) ? 0 : highest;
    }

    /** Counts an item, and answers with the one that it expels from the heap, or with null. */
    void add(Slice item, long increment, RespWriter reply) {
        cell.assertWritable();
        int fingerprint = fingerprint(item);
        long count = addToBuckets(item, fingerprint, increment);
        TopKHeap heap = heap();
        if (count < heap.count(0)) {
            reply.nullBulk();
            return;
        }
        int index = heap.indexOf(item, fingerprint);
        if (index >= 0) {
            heap.setCount(index, count);
            reply.nullBulk();
            return;
        }
        long block = heap.store(item);
        long expelled = heap.block(0);
        addItemBytes(memory.capacity(block) - (expelled == 0 ? 0 : memory.capacity(expelled)));
        if (expelled == 0) {
            reply.nullBulk();
        } else {
            heap.reply(0, reply);
            memory.free(expelled);
        }
        heap.put(0, fingerprint, count, block);
        heap.setCount(0, count);
    }

    /** Returns the highest count among the buckets that the item now holds. */
    private long addToBuckets(Slice item, int fingerprint, long increment) {
        int clock = getInt(CLOCK);
        putInt(CLOCK, clock + 1);
        PagedBytes buckets = part(TopKShape.BUCKETS);
        long width = getLong(WIDTH);
        long highest = 0;
        for (int row = getInt(DEPTH) - 1; row >= 0; row--) {
            long address = bucket(buckets, width, row, item);
            int holder = memory.getInt(address);
            long count = Integer.toUnsignedLong(memory.getInt(address + Integer.BYTES));
            if (count == 0 || holder == fingerprint) {
                holder = fingerprint;
                count = Math.min(count + increment, MAX_COUNT);
            } else {
                long seed = (long) clock << Integer.SIZE | Integer.toUnsignedLong(fingerprint + row);
                long outcome = Decay.apply(getDouble(DECAY), count, increment, seed);
                holder = outcome < 0 ? fingerprint : holder;
                count = Math.abs(outcome);
            }
            memory.putLong(address, count << Integer.SIZE | Integer.toUnsignedLong(holder));
            highest = holder == fingerprint ? Math.max(highest, count) : highest;
        }
        return highest;
    }

    private static long bucket(PagedBytes buckets, long width, int row, Slice item) {
        return buckets.addressOf((row * width + Murmur.hash32(item, row) % width) * TopKShape.BUCKET_BYTES);
    }

    private static int fingerprint(Slice item) {
        return (int) Murmur.hash32(item, FINGERPRINT_SEED);
    }

    private void addItemBytes(long bytes) {
        putLong(ITEM_BYTES, getLong(ITEM_BYTES) + bytes);
        TopKType.TOP_K.classify(cell, bytesFor(shape()) + getLong(ITEM_BYTES));
    }

    /** The cursor counts the buckets' bytes, then the heap's slots for their records, and then again for their items. */
    @Override
    public long export(long cursor, int count, Elements to) {
        long bucketBytes = part(TopKShape.BUCKETS).length();
        if (cursor < bucketBytes) {
            return super.export(cursor, count, to);
        }
        TopKHeap heap = heap();
        int first = (int) ((cursor - bucketBytes) % heap.size());
        boolean atItems = cursor - bucketBytes >= heap.size();
        // The records' chunks are the same at any pace, since a digest depends on them.
        int end = Math.min(first + (atItems ? count : STEP), heap.size());
        if (atItems) {
            for (int index = first; index < end; index++) {
                to.moduleChunk(TopKShape.cursorOfItem(index), heap.terminatedItem(index));
            }
        } else {
            Slice records = records(first, end);
            to.moduleChunk(SketchShape.cursorOf(bucketBytes + (long) first * TopKShape.RECORD_BYTES, records), records);
        }
        return atItems && end == heap.size() ? 0 : cursor + end - first;
    }

    private Slice records(int first, int end) {
        TopKHeap heap = heap();
        ByteBuffer records = SketchShape.fields((end - first) * TopKShape.RECORD_BYTES);
        for (int index = first, at = 0; index < end; index++, at += TopKShape.RECORD_BYTES) {
            records.putInt(at + TopKShape.FINGERPRINT, heap.fingerprint(index));
            records.putInt(at + TopKShape.ITEM_LENGTH, heap.itemLength(index));
            records.putInt(at + TopKShape.COUNT, (int) heap.count(index));
            records.putInt(at + TopKShape.CLOCK, index == 0 ? getInt(CLOCK) : 0);
        }
        return SketchShape.bytesOf(records);
    }

    @Override
    public void moduleChunk(long cursor, Slice chunk) {
        long offset = SketchShape.offsetOf(cursor, chunk);
        if (cursor < 0) {
            loadItem(TopKShape.itemAt(cursor), chunk.part(0, chunk.length() - 1));
        } else if (cell.length() == 0 || offset < part(TopKShape.BUCKETS).length()) {
            super.moduleChunk(cursor, chunk);
        } else {
            loadRecords(offset - part(TopKShape.BUCKETS).length(), chunk);
        }
    }

    /** A piece of a file can end in the middle of any field. An item's length is taken from the item. */
    private void loadRecords(long offset, Slice piece) {
        TopKHeap heap = heap();
        for (int i = 0; i < piece.length(); i++) {
            int index = (int) ((offset + i) / TopKShape.RECORD_BYTES);
            int at = (int) ((offset + i) % TopKShape.RECORD_BYTES);
            long field = switch (at - at % Integer.BYTES) {
                case TopKShape.FINGERPRINT -> heap.slot(index) + TopKHeap.FINGERPRINT;
                case TopKShape.COUNT -> heap.slot(index) + TopKHeap.COUNT;
                case TopKShape.CLOCK -> index == 0 ? cell.address() + CLOCK : 0;
                default -> 0;
            };
            if (field != 0) {
                memory.putByte(field + at % Integer.BYTES, piece.at(i));
            }
        }
    }

    /** Only its fingerprint tells the empty item from none. */
    private void loadItem(int index, Slice item) {
        TopKHeap heap = heap();
        if (item.length() > 0 || heap.fingerprint(index) != 0) {
            long block = heap.store(item);
            heap.put(index, heap.fingerprint(index), heap.count(index), block);
            addItemBytes(memory.capacity(block));
        }
    }

    @Override
    public long compact(long cursor) {
        return walk(cursor, this::relocate, super::compact);
    }

    @Override
    public long footprint(int samples) {
        return super.footprint(samples) + getLong(ITEM_BYTES);
    }

    @Override
    public long release(long cursor) {
        return walk(cursor, this::free, super::release);
    }

    /** The cursor counts the heap's slots, for their items, and then goes on as that of the walk over the parts. */
    private long walk(long cursor, LongConsumer itemVisitor, LongUnaryOperator partsStep) {
        // A list whose creation failed may have no heap. The size stays in the cell when the heap is freed.
        int slots = parts() > TopKShape.HEAP ? heap().size() : 0;
        for (long index = cursor; index < Math.min(cursor + STEP, slots); index++) {
            if (heap().block((int) index) != 0) {
                itemVisitor.accept(heap().slot((int) index) + TopKHeap.ITEM);
            }
        }
        if (cursor + STEP < slots) {
            return cursor + STEP;
        }
        long next = partsStep.applyAsLong(Math.max(cursor - slots, 0));
        return next == 0 ? 0 : slots + next;
    }
}
