package dev.kermes.server.type.cuckoo;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.cuckoo.CuckooShape;
import dev.kermes.server.structure.Murmur;
import dev.kermes.server.type.sketch.PagedBytes;
import dev.kermes.server.type.sketch.Sketch;
import dev.kermes.server.value.Cell;

/**
 * A cuckoo filter that scales. Each part is a {@link CuckooLayer}. It puts every fingerprint where RedisBloom would, so
 * that a replica of either kind fills up and grows at the same moments.
 */
public final class CuckooFilter extends Sketch {
    private static final int BUCKETS = 0;
    private static final int ITEMS = 8;
    private static final int DELETIONS = 16;
    private static final int BUCKET_SIZE = 24;
    private static final int MAX_ITERATIONS = 28;
    private static final int EXPANSION = 32;
    private static final int FIELD_BYTES = 40;

    /** Deletions of more than this share of the items start a compaction. */
    private static final double COMPACTION_SHARE = 0.1;

    CuckooFilter(Cell cell) {
        super(cell, FIELD_BYTES, PagedBytes.HANDLE_BYTES);
    }

    static long hash(Slice item) {
        return Murmur.hash(item, 0);
    }

    @Override
    public CuckooShape shape() {
        return new CuckooShape(
                getLong(BUCKETS),
                getInt(BUCKET_SIZE),
                getInt(MAX_ITERATIONS),
                getInt(EXPANSION),
                parts(),
                getLong(ITEMS),
                getLong(DELETIONS));
    }

    @Override
    protected void create(Slice header) {
        CuckooShape shape = CuckooShape.ofHeader(header);
        createFields();
        putLong(BUCKETS, shape.buckets());
        putLong(ITEMS, shape.items());
        putLong(DELETIONS, shape.deletions());
        putInt(BUCKET_SIZE, shape.bucketSize());
        putInt(MAX_ITERATIONS, shape.maxIterations());
        putInt(EXPANSION, shape.expansion());
        for (int i = 0; i < shape.parts(); i++) {
            addPart(shape.bytes(i));
        }
    }

    int layers() {
        return parts();
    }

    void addLayer() {
        addPart(shape().bytes(parts()));
    }

    boolean contains(long hash) {
        return find(hash, fingerprint(hash)) != 0;
    }

    long count(long hash) {
        long count = 0;
        for (int i = parts() - 1; i >= 0; i--) {
            count += layer(i).count(hash, fingerprint(hash));
        }
        return count;
    }

    /** Returns false, with nothing changed, if the filter needs another layer first. */
    boolean add(long hash) {
        cell.assertWritable();
        long empty = find(hash, CuckooLayer.EMPTY);
        if (empty != 0) {
            memory.putByte(empty, fingerprint(hash));
        } else if (!layer(parts() - 1).displace(hash, fingerprint(hash), getInt(MAX_ITERATIONS))) {
            return false;
        }
        putLong(ITEMS, getLong(ITEMS) + 1);
        return true;
    }

    boolean remove(long hash) {
        cell.assertWritable();
        long slot = find(hash, fingerprint(hash));
        if (slot == 0) {
            return false;
        }
        memory.putByte(slot, CuckooLayer.EMPTY);
        long items = getLong(ITEMS) - 1;
        putLong(ITEMS, items);
        putLong(DELETIONS, getLong(DELETIONS) + 1);
        if (parts() > 1 && items >= 0 && (double) getLong(DELETIONS) > (double) items * COMPACTION_SHARE) {
            compactLayers(false);
        }
        return true;
    }

    /**
     * Moves fingerprints to older layers, and drops the newest layers that this empties. Unless {@code thorough}, it stops
     * after the first one that stays.
     */
    void compactLayers(boolean thorough) {
        cell.assertWritable();
        for (int i = parts() - 1; i > 0; i--) {
            boolean emptied = moveDown(i);
            if (emptied && i == parts() - 1) {
                removeLastPart();
            } else if (!thorough) {
                break;
            }
        }
        putLong(DELETIONS, 0);
    }

    /** Returns whether the layer is now empty. An older layer's mask is no wider, so a bucket's number serves as a hash. */
    private boolean moveDown(int index) {
        PagedBytes slots = part(index);
        int bucketSize = getInt(BUCKET_SIZE);
        boolean emptied = true;
        for (long offset = 0; offset < slots.length(); offset++) {
            long slot = slots.addressOf(offset);
            int fingerprint = memory.getByte(slot);
            if (fingerprint == CuckooLayer.EMPTY) {
                continue;
            }
            long empty = 0;
            for (int older = 0; older < index && empty == 0; older++) {
                empty = layer(older).find(offset / bucketSize, fingerprint, CuckooLayer.EMPTY);
            }
            if (empty == 0) {
                emptied = false;
            } else {
                memory.putByte(empty, fingerprint);
                memory.putByte(slot, CuckooLayer.EMPTY);
            }
        }
        return emptied;
    }

    /** The address of a slot for the item that holds the wanted byte, in the newest layer that has one, or 0. */
    private long find(long hash, int wanted) {
        int fingerprint = fingerprint(hash);
        long slot = 0;
        for (int i = parts() - 1; i >= 0 && slot == 0; i--) {
            slot = layer(i).find(hash, fingerprint, wanted);
        }
        return slot;
    }

    private static int fingerprint(long hash) {
        return (int) Long.remainderUnsigned(hash, 255) + 1;
    }

    private CuckooLayer layer(int index) {
        long buckets = getLong(BUCKETS) << (index * Integer.numberOfTrailingZeros(getInt(EXPANSION)));
        return new CuckooLayer(part(index), getInt(BUCKET_SIZE), buckets - 1);
    }
}
