package dev.kermes.server.persistence;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.OutOfSpace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Where a primary's snapshot waits until it has arrived whole. */
interface FullSyncBuffer extends FileWindow.Source {
    void add(Slice bytes) throws IOException;

    void discard();

    /** A file with no name, so that a crash leaves nothing behind. */
    final class OnDisk implements FullSyncBuffer {
        private final PersistenceContext context;
        private final FileChannel file;

        OnDisk(PersistenceContext context) throws IOException {
            this.context = context;
            String name = "copy-" + UUID.randomUUID() + ".kermes-tmp";
            file = DataFiles.open(context.dir().resolve(name), CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE);
        }

        @Override
        public void add(Slice bytes) throws IOException {
            DataFiles.write(file, bytes.array(), bytes.offset(), bytes.length());
        }

        @Override
        public int read(ByteBuffer into, long position) throws IOException {
            return file.read(into, position);
        }

        /** Freeing gigabytes of blocks takes the kernel a while. */
        @Override
        public void discard() {
            context.background().execute(() -> {
                try {
                    file.close();
                } catch (IOException e) {
                    context.log().warning("Cannot close the primary's copy: " + DataFiles.describe(e));
                }
            });
        }
    }

    final class InMemory implements FullSyncBuffer {
        private static final int BLOCK_BYTES = 256 << 10;

        private final Memory memory;
        private final List<Long> blocks = new ArrayList<>();
        private long size;

        InMemory(Memory memory) {
            this.memory = memory;
        }

        @Override
        public void add(Slice bytes) throws IOException {
            for (int done = 0; done < bytes.length(); ) {
                if (size % BLOCK_BYTES == 0) {
                    grow();
                }
                int count = Math.min(bytes.length() - done, roomAt(size));
                memory.write(address(size), bytes.part(done, done + count));
                size += count;
                done += count;
            }
        }

        @Override
        public int read(ByteBuffer into, long position) {
            int count = Math.min(into.remaining(), roomAt(position));
            memory.read(address(position), into.array(), into.arrayOffset() + into.position(), count);
            return count;
        }

        @Override
        public void discard() {
            blocks.forEach(memory::free);
            blocks.clear();
        }

        private void grow() throws IOException {
            try {
                blocks.add(memory.allocate(BLOCK_BYTES));
            } catch (OutOfSpace e) {
                throw new IOException("it does not fit in memory. Set repl-diskless-load disabled", e);
            }
        }

        private long address(long position) {
            return blocks.get((int) (position / BLOCK_BYTES)) + position % BLOCK_BYTES;
        }

        private static int roomAt(long position) {
            return BLOCK_BYTES - (int) (position % BLOCK_BYTES);
        }
    }
}
