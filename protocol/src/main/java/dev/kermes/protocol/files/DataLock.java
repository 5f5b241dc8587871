package dev.kermes.protocol.files;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps other servers and the repair tools away from data files, until it is closed or the process dies. The lock is on
 * an empty file of its own, because data files are replaced by renaming. That file stays: were it deleted, two
 * processes could each lock a different one.
 */
public final class DataLock implements Closeable {
    private static final String FOLDER_LOCK = "kermes.lock";

    // The kernel's locks belong to the process, and closing any channel on the file drops them. So servers in one JVM
    // must settle it among themselves before they open it.
    private static final Set<Path> CLAIMED = ConcurrentHashMap.newKeySet();

    private final Path lockFile;
    private final FileChannel channel;

    /** Someone else has the lock. */
    public static final class HeldException extends FileSystemException {
        private HeldException(Path data) {
            super(data.toString(), null, "In use by a running Kermes");
        }
    }

    private DataLock(Path lockFile, FileChannel channel) {
        this.lockFile = lockFile;
        this.channel = channel;
    }

    /** Locks an existing AOF folder, through {@code kermes.lock} in it. */
    public static DataLock onFolder(Path folder) throws IOException {
        return acquire(folder, folder.toRealPath().resolve(FOLDER_LOCK));
    }

    /** For a tool, which should leave no lock file behind: returns null if no server has ever locked the folder. */
    public static @Nullable DataLock onFolderIfServed(Path folder) throws IOException {
        return Files.exists(folder.resolve(FOLDER_LOCK)) ? onFolder(folder) : null;
    }

    /** Locks an RDB file, which need not exist, through {@code NAME.lock} beside it. */
    public static DataLock onFile(Path file) throws IOException {
        return acquire(file, DataFiles.folderOf(file).toRealPath().resolve(file.getFileName() + ".lock"));
    }

    @Override
    public void close() throws IOException {
        if (channel.isOpen()) {
            release(lockFile, channel);
        }
    }

    private static DataLock acquire(Path data, Path lockFile) throws IOException {
        if (!CLAIMED.add(lockFile)) {
            throw new HeldException(data);
        }
        FileChannel channel = null;
        try {
            channel = DataFiles.open(lockFile, CREATE, WRITE);
            if (channel.tryLock() == null) {
                throw new HeldException(data);
            }
            return new DataLock(lockFile, channel);
        } catch (IOException | RuntimeException e) {
            release(lockFile, channel);
            throw e;
        }
    }

    private static void release(Path lockFile, @Nullable FileChannel channel) throws IOException {
        try {
            if (channel != null) {
                channel.close();
            }
        } finally {
            CLAIMED.remove(lockFile);
        }
    }
}
