package dev.kermes.server.persistence;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.AtomicFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Where a snapshot's bytes end up. One background thread writes them. */
interface SnapshotTarget extends Closeable {
    void write(Slice bytes) throws IOException;

    /** The bytes are complete. Closing without this takes them back. */
    void commit() throws IOException;

    /** Whether the walk should rest, because the bytes are not being taken. The server's thread asks. */
    default boolean isAhead() {
        return false;
    }

    /** Whether nobody wants the rest. The server's thread asks. */
    default boolean isUnwanted() {
        return false;
    }

    /** A file that appears whole, or stays as it was. */
    final class OnDisk implements SnapshotTarget {
        /** Syncing as it goes spares the log's own syncs from queueing behind gigabytes. */
        private static final long SYNC_BYTES = 32 << 20;

        private final Path path;
        private final IoTask beforeCommit;
        private @Nullable AtomicFile file;
        private long unsyncedBytes;

        OnDisk(Path path, IoTask beforeCommit) {
            this.path = path;
            this.beforeCommit = beforeCommit;
        }

        @Override
        public void write(Slice bytes) throws IOException {
            file().write(bytes);
            unsyncedBytes += bytes.length();
            if (unsyncedBytes > SYNC_BYTES) {
                unsyncedBytes = 0;
                file().channel().force(false);
            }
        }

        @Override
        public void commit() throws IOException {
            beforeCommit.run();
            file().commit();
        }

        @Override
        public void close() throws IOException {
            if (file != null) {
                file.close();
            }
        }

        private AtomicFile file() throws IOException {
            if (file == null) {
                file = new AtomicFile(path);
            }
            return file;
        }
    }
}
