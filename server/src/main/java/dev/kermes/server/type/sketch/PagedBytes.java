package dev.kermes.server.type.sketch;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.OutOfSpace;
import java.util.Objects;

/**
 * A view of an array of bytes of any fixed length. It lies in pages that a directory lists, so it can be saved, moved
 * and freed in steps. One that fits a page has no directory. A number whose offset is a multiple of its size lies in one
 * page.
 *
 * @param handle where the other two are kept
 * @param root the directory, or the only page
 */
public record PagedBytes(Memory memory, long handle, long root, long length) {
    public static final int HANDLE_BYTES = 16;

    private static final int PAGE_BITS = 16;
    public static final int PAGE_BYTES = 1 << PAGE_BITS;

    static PagedBytes at(Memory memory, long handle) {
        return new PagedBytes(memory, handle, memory.getLong(handle), memory.getLong(handle + Long.BYTES));
    }

    /** Fills a handle with an array of zeros. If that fails, it owns nothing. */
    static void create(Memory memory, long handle, long length) {
        long root = length <= PAGE_BYTES ? zeros(memory, (int) length) : memory.allocate(pages(length) * Long.BYTES);
        memory.putLong(handle, root);
        memory.putLong(handle + Long.BYTES, length);
        if (length > PAGE_BYTES) {
            at(memory, handle).addPages();
        }
    }

    public long addressOf(long offset) {
        assert offset >= 0 && offset < length;
        return length <= PAGE_BYTES
                ? root + offset
                : memory.getLong(root + (offset >>> PAGE_BITS) * Long.BYTES) + (offset & (PAGE_BYTES - 1));
    }

    /** How many bytes lie together from an offset on. */
    public int restOfPage(long offset) {
        return (int) Math.min(PAGE_BYTES - (offset & (PAGE_BYTES - 1)), length - offset);
    }

    Slice read(long offset, int count) {
        byte[] bytes = new byte[count];
        for (int done = 0; done < count; done += restOfPage(offset + done)) {
            memory.read(addressOf(offset + done), bytes, done, Math.min(restOfPage(offset + done), count - done));
        }
        return Slice.of(bytes);
    }

    void write(long offset, Slice bytes) {
        Objects.checkFromIndexSize(offset, bytes.length(), length);
        for (int done = 0; done < bytes.length(); done += restOfPage(offset + done)) {
            int count = Math.min(restOfPage(offset + done), bytes.length() - done);
            memory.write(addressOf(offset + done), bytes.part(done, done + count));
        }
    }

    long blocks() {
        return length <= PAGE_BYTES ? 1 : pages(length) + 1;
    }

    /** Where the address of a block is kept. The directory comes after its pages. */
    long slot(long block) {
        return block == blocks() - 1 ? handle : root + block * Long.BYTES;
    }

    long footprint() {
        long whole = (pages(length) - 1) * PAGE_BYTES;
        return memory.capacity(root) + (whole == 0 ? 0 : whole + memory.capacity(addressOf(whole)));
    }

    private void addPages() {
        long made = 0;
        try {
            for (; made < pages(length); made++) {
                memory.putLong(slot(made), zeros(memory, restOfPage(made * PAGE_BYTES)));
            }
        } catch (OutOfSpace e) {
            while (made > 0) {
                memory.free(memory.getLong(slot(--made)));
            }
            memory.free(root);
            throw e;
        }
    }

    private static long zeros(Memory memory, int length) {
        long block = memory.allocate(length);
        memory.zero(block, length);
        return block;
    }

    private static long pages(long length) {
        return (length - 1) / PAGE_BYTES + 1;
    }
}
