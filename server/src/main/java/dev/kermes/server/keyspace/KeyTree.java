package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.Steps;
import dev.kermes.server.structure.TreeZSet;
import dev.kermes.server.structure.ZSet;
import dev.kermes.server.value.Cell;
import dev.kermes.server.value.Encoding;
import dev.kermes.server.value.EncodingLimits;
import org.jspecify.annotations.Nullable;

/** A sorted set that a database keeps beside its entries. It takes no memory while it is empty. */
final class KeyTree {
    private final Store store;
    private long releaseCursor;
    private @Nullable ZSet releasing;

    KeyTree(Memory memory) {
        store = new Store(memory);
    }

    long size() {
        return store.block == 0 ? 0 : set().size();
    }

    /** Makes an empty set if there is none, which can fail. */
    ZSet set() {
        return store.block == 0 ? TreeZSet.convert(store, Store.TREE, none -> {}) : new TreeZSet(store);
    }

    /** Never fails. */
    void remove(Slice member) {
        if (store.block != 0) {
            set().remove(member);
            if (size() == 0) {
                Steps.finish(set()::release);
                store.free();
            }
        }
    }

    /** One of the {@link Steps} of compaction. */
    long compact(long cursor) {
        if (store.block == 0) {
            return 0;
        }
        store.block = store.memory().relocate(store.block);
        return set().compact(cursor);
    }

    /** Frees some blocks. Returns whether any are left. */
    boolean releaseSome() {
        if (store.block != 0) {
            releasing = releasing == null ? set() : releasing;
            releaseCursor = releasing.release(releaseCursor);
            if (releaseCursor == 0) {
                store.free();
            }
        }
        return store.block != 0;
    }

    /** A cell in a block of its own, or in none while its length is 0. */
    private static final class Store extends Cell {
        /** It is in no entry, so its code means nothing. */
        static final Encoding TREE = new Encoding(0, "skiplist", Encoding.Trait.TABLE);

        long block;
        private int length;

        Store(Memory memory) {
            super(memory, new EncodingLimits());
        }

        @Override
        public long address() {
            return block;
        }

        @Override
        public int length() {
            return length;
        }

        @Override
        public void resize(int newLength) {
            block = block == 0
                    ? memory().allocate(newLength)
                    : memory().resize(block, Math.min(length, newLength), newLength);
            length = newLength;
        }

        @Override
        public Encoding encoding() {
            return TREE;
        }

        @Override
        public void setEncoding(Encoding encoding) {}

        void free() {
            memory().free(block);
            block = 0;
            length = 0;
        }
    }
}
