package dev.kermes.protocol.files;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Has a second thread fetch the next block of a file while the first is in use, for as long as reads go in order. */
final class ReadAhead implements AutoCloseable {
    private static final int BLOCK = 1 << 20;
    /** How many reads must follow each other elsewhere before the fetching moves there. */
    private static final int STREAK = 16;

    private final FileChannel channel;
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private ByteBuffer current = ByteBuffer.allocateDirect(BLOCK).limit(0);
    private CompletableFuture<ByteBuffer> next;
    private long nextStart;
    private long lastEnd;
    private int streak;

    ReadAhead(FileChannel channel) {
        this.channel = channel;
        next = fetch(ByteBuffer.allocateDirect(BLOCK), 0);
    }

    /** As {@link FileChannel#read(ByteBuffer, long)}. */
    int read(ByteBuffer target, long offset) throws IOException {
        if (offset >= nextStart && offset < nextStart + BLOCK) {
            ByteBuffer used = current;
            current = next.join();
            nextStart += BLOCK;
            next = fetch(used, nextStart);
        }
        long index = offset - (nextStart - BLOCK);
        if (index >= 0 && index < current.limit()) {
            int count = Math.min(target.remaining(), current.limit() - (int) index);
            target.put(current.slice((int) index, count));
            return count;
        }
        int count = channel.read(target, offset);
        streak = offset == lastEnd ? streak + 1 : 0;
        lastEnd = offset + count;
        if (streak == STREAK) {
            current.limit(0);
            nextStart = lastEnd;
            next = fetch(next.join(), nextStart);
        }
        return count;
    }

    @Override
    public void close() {
        thread.shutdown();
    }

    private CompletableFuture<ByteBuffer> fetch(ByteBuffer block, long start) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        channel.read(block.clear(), start);
                        return block.flip();
                    } catch (IOException e) {
                        return block.limit(0); // Whoever needs these bytes reads them again, and gets the error.
                    }
                },
                thread);
    }
}
