package dev.kermes.server.type.bloom;

import dev.kermes.protocol.rdb.bloom.BloomShape.Layer;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.type.sketch.PagedBytes;

/** A view of the record of one layer in a Bloom filter's cell. */
record BloomLayer(PagedBytes bits) {
    private static final int CAPACITY = PagedBytes.HANDLE_BYTES;
    private static final int ITEMS = 24;
    private static final int ERROR_RATE = 32;
    private static final int BITS_PER_ITEM = 40;
    private static final int HASHES = 48;
    private static final int EXPONENT = 52;
    static final int RECORD_BYTES = 56;

    void fill(Layer layer) {
        Memory memory = bits.memory();
        memory.putLong(at(CAPACITY), layer.capacity());
        memory.putLong(at(ITEMS), layer.items());
        memory.putDouble(at(ERROR_RATE), layer.errorRate());
        memory.putDouble(at(BITS_PER_ITEM), layer.bitsPerItem());
        memory.putInt(at(HASHES), layer.hashes());
        memory.putInt(at(EXPONENT), layer.exponent());
    }

    Layer describe() {
        Memory memory = bits.memory();
        return new Layer(
                memory.getLong(at(CAPACITY)),
                memory.getDouble(at(ERROR_RATE)),
                memory.getInt(at(HASHES)),
                memory.getDouble(at(BITS_PER_ITEM)),
                bits.length(),
                memory.getInt(at(EXPONENT)),
                memory.getLong(at(ITEMS)));
    }

    boolean isFull() {
        return bits.memory().getLong(at(ITEMS)) >= bits.memory().getLong(at(CAPACITY));
    }

    /** An item's bits are at {@code start}, and every {@code stride} from there, modulo 2^64 and then the bits in use. */
    boolean contains(long start, long stride) {
        Memory memory = bits.memory();
        long modulus = modulus();
        long hash = start;
        for (int left = memory.getInt(at(HASHES)); left > 0; left--, hash += stride) {
            long bit = Long.remainderUnsigned(hash, modulus);
            if ((memory.getByte(bits.addressOf(bit >>> 3)) & 1 << (bit & 7)) == 0) {
                return false;
            }
        }
        return true;
    }

    void add(long start, long stride) {
        Memory memory = bits.memory();
        long modulus = modulus();
        long hash = start;
        for (int left = memory.getInt(at(HASHES)); left > 0; left--, hash += stride) {
            long bit = Long.remainderUnsigned(hash, modulus);
            long address = bits.addressOf(bit >>> 3);
            memory.putByte(address, memory.getByte(address) | 1 << (bit & 7));
        }
        memory.putLong(at(ITEMS), memory.getLong(at(ITEMS)) + 1);
    }

    private long modulus() {
        int exponent = bits.memory().getInt(at(EXPONENT));
        return exponent == 0 ? bits.length() * Byte.SIZE : 1L << exponent;
    }

    private long at(int field) {
        return bits.handle() + field;
    }
}
