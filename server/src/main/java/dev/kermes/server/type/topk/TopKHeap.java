package dev.kermes.server.type.topk;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.type.sketch.PagedBytes;
import java.util.Arrays;

/**
 * A view of the items in a Top-K list, as a binary heap with the least count first. A slot holds a fingerprint, a count,
 * and the address of a block with the item's length and bytes, or 0.
 */
record TopKHeap(PagedBytes slots) {
    static final int SLOT_BYTES = 16;
    static final int FINGERPRINT = 0;
    static final int COUNT = 4;
    static final int ITEM = 8;

    int size() {
        return (int) (slots.length() / SLOT_BYTES);
    }

    long slot(int index) {
        return slots.addressOf((long) index * SLOT_BYTES);
    }

    int fingerprint(int index) {
        return slots.memory().getInt(slot(index) + FINGERPRINT);
    }

    long count(int index) {
        return Integer.toUnsignedLong(slots.memory().getInt(slot(index) + COUNT));
    }

    long block(int index) {
        return slots.memory().getLong(slot(index) + ITEM);
    }

    int itemLength(int index) {
        return block(index) == 0 ? 0 : slots.memory().getInt(block(index));
    }

    /** A slot with no item has an empty one. */
    void reply(int index, RespWriter reply) {
        if (block(index) == 0) {
            reply.bulk("");
        } else {
            slots.memory().reply(block(index) + Integer.BYTES, itemLength(index), reply);
        }
    }

    /** The item and a zero byte, as files have it. */
    Slice terminatedItem(int index) {
        byte[] bytes = new byte[itemLength(index) + 1];
        if (bytes.length > 1) {
            slots.memory().read(block(index) + Integer.BYTES, bytes, 0, bytes.length - 1);
        }
        return Slice.of(bytes);
    }

    /** The item's slot, or -1. Frequent items lie near the end. */
    int indexOf(Slice item, int fingerprint) {
        Memory memory = slots.memory();
        for (long start = (slots.length() - 1) & -PagedBytes.PAGE_BYTES; start >= 0; start -= PagedBytes.PAGE_BYTES) {
            long page = slots.addressOf(start);
            for (int at = slots.restOfPage(start) - SLOT_BYTES; at >= 0; at -= SLOT_BYTES) {
                if (memory.getInt(page, at + FINGERPRINT) == fingerprint
                        && holds(memory.getLong(page, at + ITEM), item)) {
                    return (int) ((start + at) / SLOT_BYTES);
                }
            }
        }
        return -1;
    }

    /**
     * Gives a slot's item a count, and lets it sink. As in RedisBloom, which decides who is expelled next, it passes an
     * equal count only in its first step, and never rises.
     */
    void setCount(int index, long count) {
        int fingerprint = fingerprint(index);
        long block = block(index);
        int hole = index;
        while (hole < size() / 2) {
            int child = 2 * hole + 1;
            if (child + 1 < size() && count(child + 1) < count(child)) {
                child++;
            }
            if (count(child) > count || (count(child) == count && hole != index)) {
                break;
            }
            put(hole, fingerprint(child), count(child), block(child));
            hole = child;
        }
        put(hole, fingerprint, count, block);
    }

    void put(int index, int fingerprint, long count, long block) {
        long slot = slot(index);
        slots.memory().putLong(slot, count << Integer.SIZE | Integer.toUnsignedLong(fingerprint));
        slots.memory().putLong(slot + ITEM, block);
    }

    /** A new block for an item. */
    long store(Slice item) {
        long block = slots.memory().allocate(Integer.BYTES + (long) item.length());
        slots.memory().putInt(block, item.length());
        slots.memory().write(block + Integer.BYTES, item);
        return block;
    }

    /** The slots that have a count, from the highest count down and otherwise in their order. */
    int[] ranking() {
        long[] keys = new long[Math.min(size(), 1024)];
        int filled = 0;
        for (int index = 0; index < size(); index++) {
            long count = count(index);
            if (count > 0) {
                keys = filled < keys.length ? keys : Arrays.copyOf(keys, 2 * filled);
                keys[filled++] = -count << (Integer.SIZE - 1) | index;
            }
        }
        Arrays.sort(keys, 0, filled);
        int[] ranking = new int[filled];
        for (int place = 0; place < filled; place++) {
            ranking[place] = (int) keys[place] & Integer.MAX_VALUE;
        }
        return ranking;
    }

    private boolean holds(long block, Slice item) {
        Memory memory = slots.memory();
        return block != 0 && memory.getInt(block) == item.length() && memory.matches(block + Integer.BYTES, item);
    }
}
