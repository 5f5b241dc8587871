package dev.kermes.server.type.bloom;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.bloom.BloomShape.Layer;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.OutOfSpace;

/**
 * A view of the record of one layer in a Bloom filter's cell. The bits lie in pages that a directory lists, so a layer of
 * any size can be written, moved and freed in steps.
 */
record BloomLayer(Memory memory, long address) {
    static final int PAGE_BYTES = 1 << 16;

    private static final int DIRECTORY = 0;
    private static final int BYTES = 8;
    private static final int CAPACITY = 16;
    private static final int ITEMS = 24;
    private static final int ERROR_RATE = 32;
    private static final int BITS_PER_ITEM = 40;
    private static final int HASHES = 48;
    private static final int EXPONENT = 52;
    static final int RECORD_BYTES = 56;

    /** Fills the record, and gives it clear bits. If that fails, it owns nothing. */
    void create(Layer layer) {
        memory.putLong(address + BYTES, layer.bytes());
        memory.putLong(address + CAPACITY, layer.capacity());
        memory.putLong(address + ITEMS, layer.items());
        memory.putDouble(address + ERROR_RATE, layer.errorRate());
        memory.putDouble(address + BITS_PER_ITEM, layer.bitsPerItem());
        memory.putInt(address + HASHES, layer.hashes());
        memory.putInt(address + EXPONENT, layer.exponent());
        memory.putLong(address + DIRECTORY, memory.allocate(pages() * Long.BYTES));
        long made = 0;
        try {
            for (; made < pages(); made++) {
                int length = restOfPage(made * PAGE_BYTES);
                long page = memory.allocate(length);
                memory.zero(page, length);
                memory.putLong(slot(made), page);
            }
        } catch (OutOfSpace e) {
            while (made > 0) {
                memory.free(memory.getLong(slot(--made)));
            }
            memory.free(memory.getLong(slot(pages())));
            throw e;
        }
    }

    Layer describe() {
        return new Layer(
                memory.getLong(address + CAPACITY),
                memory.getDouble(address + ERROR_RATE),
                memory.getInt(address + HASHES),
                memory.getDouble(address + BITS_PER_ITEM),
                bytes(),
                memory.getInt(address + EXPONENT),
                memory.getLong(address + ITEMS));
    }

    long bytes() {
        return memory.getLong(address + BYTES);
    }

    boolean isFull() {
        return memory.getLong(address + ITEMS) >= memory.getLong(address + CAPACITY);
    }

    /** An item's bits are at {@code start}, and every {@code stride} from there, modulo 2^64 and then the bits in use. */
    boolean contains(long start, long stride) {
        long modulus = modulus();
        long hash = start;
        for (int left = memory.getInt(address + HASHES); left > 0; left--, hash += stride) {
            long bit = Long.remainderUnsigned(hash, modulus);
            if ((memory.getByte(byteAt(bit >>> 3)) & 1 << (bit & 7)) == 0) {
                return false;
            }
        }
        return true;
    }

    void add(long start, long stride) {
        long modulus = modulus();
        long hash = start;
        for (int left = memory.getInt(address + HASHES); left > 0; left--, hash += stride) {
            long bit = Long.remainderUnsigned(hash, modulus);
            long at = byteAt(bit >>> 3);
            memory.putByte(at, memory.getByte(at) | 1 << (bit & 7));
        }
        memory.putLong(address + ITEMS, memory.getLong(address + ITEMS) + 1);
    }

    Slice read(long offset, int length) {
        byte[] bits = new byte[length];
        for (int done = 0; done < length; done += restOfPage(offset + done)) {
            memory.read(byteAt(offset + done), bits, done, Math.min(restOfPage(offset + done), length - done));
        }
        return Slice.of(bits);
    }

    void write(long offset, Slice bits) {
        for (int done = 0; done < bits.length(); done += restOfPage(offset + done)) {
            int length = Math.min(restOfPage(offset + done), bits.length() - done);
            memory.write(byteAt(offset + done), bits.part(done, done + length));
        }
    }

    long pages() {
        return (bytes() - 1) / PAGE_BYTES + 1;
    }

    /** Where the address of a page is kept; for the number after the last page's, that of the directory. */
    long slot(long page) {
        return page == pages() ? address + DIRECTORY : memory.getLong(address + DIRECTORY) + page * Long.BYTES;
    }

    long footprint() {
        long last = pages() - 1;
        return last * PAGE_BYTES
                + memory.capacity(memory.getLong(slot(last)))
                + memory.capacity(memory.getLong(slot(pages())));
    }

    private int restOfPage(long offset) {
        return (int) Math.min(PAGE_BYTES - offset % PAGE_BYTES, bytes() - offset);
    }

    private long byteAt(long offset) {
        long directory = memory.getLong(address + DIRECTORY);
        return memory.getLong(directory + offset / PAGE_BYTES * Long.BYTES) + offset % PAGE_BYTES;
    }

    private long modulus() {
        int exponent = memory.getInt(address + EXPONENT);
        return exponent == 0 ? bytes() * Byte.SIZE : 1L << exponent;
    }
}
