package dev.kermes.server.memory;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Overflow;
import io.netty.util.internal.CleanableDirectBuffer;
import io.netty.util.internal.PlatformDependent;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Holds large requests, replies and a long replication backlog in memory that the data is not using, so that the Java
 * heap can be small. It takes at most a third of the budget, and nothing for which a key would have to go. Its pages
 * are apart from the arenas, where a client that does not read would keep compaction from emptying them.
 */
public final class OffHeapBuffers implements Overflow, AutoCloseable {
    /** From this size on, the launcher has malloc return a freed block to the system. */
    private static final int PAGE_BYTES = 1 << 20;

    /** It is filled from its start, and freed with the last of its chunks. */
    private static final class Page {
        final CleanableDirectBuffer allocation = PlatformDependent.allocateDirect(PAGE_BYTES);
        final ByteBuffer bytes = allocation.buffer();
        int end;
        int chunks;
    }

    private final class PageChunk implements Chunk {
        private final Page page;
        private final int offset;
        private final int length;

        PageChunk(Page page, Slice bytes) {
            this.page = page;
            offset = page.end;
            length = bytes.length();
            page.bytes.put(offset, bytes.array(), bytes.offset(), length);
            page.end += length;
            page.chunks++;
        }

        @Override
        public int length() {
            return length;
        }

        @Override
        public void read(byte[] into) {
            page.bytes.get(offset, into, 0, length);
        }

        @Override
        public void free() {
            if (--page.chunks == 0 && pages.remove(page)) {
                filling = page.equals(filling) ? null : filling;
                page.allocation.clean();
                memory.lend(-PAGE_BYTES);
            }
        }
    }

    private final Memory memory;
    private final Set<Page> pages = new HashSet<>();
    private @Nullable Page filling;

    public OffHeapBuffers(Memory memory) {
        this.memory = memory;
    }

    /** About how many more bytes it would take now. */
    public long room() {
        long share = (memory.budget() + memory.lent()) / 3 - memory.lent();
        return Math.max(0, Math.min(share, memory.idleBytes())) / PAGE_BYTES * PAGE_BYTES;
    }

    /** Whether the data has grown so far that it needs what is held here. */
    public boolean isWantedBack() {
        return memory.lent() > 0 && memory.evictionLevel() - memory.occupied() < PAGE_BYTES;
    }

    @Override
    public @Nullable Chunk store(Slice bytes) {
        if (filling == null || filling.end + bytes.length() > PAGE_BYTES) {
            filling = newPage();
        }
        return filling == null ? null : new PageChunk(filling, bytes);
    }

    @Override
    public void close() {
        pages.forEach(page -> page.allocation.clean());
        pages.clear();
    }

    private @Nullable Page newPage() {
        if (room() == 0) {
            return null;
        }
        try {
            Page page = new Page();
            pages.add(page);
            memory.lend(PAGE_BYTES);
            return page;
        } catch (OutOfMemoryError refused) {
            return null; // Something else in this JVM has the memory that the budget counted on.
        }
    }
}
