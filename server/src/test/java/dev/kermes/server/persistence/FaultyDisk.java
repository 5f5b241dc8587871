package dev.kermes.server.persistence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.server.TestServer;
import dev.kermes.server.persistence.DiskModel.Image;
import dev.kermes.server.persistence.DiskModel.Inode;
import dev.kermes.server.persistence.DiskModel.Loss;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.CopyOption;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.lucene.tests.mockfile.FilterFileChannel;
import org.apache.lucene.tests.mockfile.FilterFileSystemProvider;

/** A real folder whose operations a test can watch, hold up and fail. Syncs reach only the {@link DiskModel}. */
final class FaultyDisk extends FilterFileSystemProvider {
    static final String FULL = "No space left on device";
    static final String BROKEN = "Input/output error";

    enum Operation {
        CREATE,
        WRITE,
        TRUNCATE,
        SYNC,
        SYNC_FOLDER,
        LINK,
        RENAME,
        DELETE
    }

    /** Runs before each operation, on its thread. If it throws, the operation fails. */
    interface Watcher {
        void before(Operation operation, Path path) throws IOException;
    }

    private final Path folder;
    private final DiskModel model;
    private volatile Watcher watcher = (operation, path) -> {};
    private long freeBytes = Long.MAX_VALUE;

    FaultyDisk(Path folder) throws IOException {
        super("faulty://", folder.getFileSystem());
        this.folder = folder;
        model = new DiskModel(folder);
    }

    /** Starts a server in the folder, with the AOF on unless the options say otherwise. */
    TestServer serve(String... options) {
        List<String> all = new ArrayList<>(List.of("--dir", folder.toString(), "--appendonly", "yes"));
        all.addAll(List.of(options));
        return new TestServer(TestServer.config(all.toArray(String[]::new)), 1L << 30, fileSystem);
    }

    Path path(String name) {
        return fileSystem.getPath(folder.resolve(name).toString());
    }

    void watch(Watcher watcher) {
        this.watcher = watcher;
    }

    void failEvery(Operation failing) {
        watch((operation, path) -> {
            if (operation == failing) {
                throw new IOException(BROKEN);
            }
        });
    }

    synchronized void fillUpAfter(long bytes) {
        freeBytes = bytes;
    }

    void mend() {
        watch((operation, path) -> {});
        fillUpAfter(Long.MAX_VALUE);
    }

    /** What a power cut now could leave. The disk itself goes on. */
    synchronized Image after(Loss loss, Random random) {
        return model.after(loss, random);
    }

    @Override
    public FileChannel newFileChannel(Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
            throws IOException {
        Path real = toDelegate(path);
        if (options.contains(StandardOpenOption.CREATE) || options.contains(StandardOpenOption.CREATE_NEW)) {
            watcher.before(Operation.CREATE, real);
        }
        synchronized (this) {
            return new Channel(super.newFileChannel(path, options, attributes), real, model.open(real));
        }
    }

    @Override
    public void createDirectory(Path path, FileAttribute<?>... attributes) throws IOException {
        watcher.before(Operation.CREATE, toDelegate(path));
        synchronized (this) {
            super.createDirectory(path, attributes);
            model.createFolder(toDelegate(path));
        }
    }

    @Override
    public void createLink(Path link, Path existing) throws IOException {
        watcher.before(Operation.LINK, toDelegate(link));
        synchronized (this) {
            super.createLink(link, existing);
            model.link(toDelegate(link), toDelegate(existing));
        }
    }

    @Override
    public void move(Path from, Path to, CopyOption... options) throws IOException {
        watcher.before(Operation.RENAME, toDelegate(to));
        synchronized (this) {
            super.move(from, to, options);
            model.rename(toDelegate(from), toDelegate(to));
        }
    }

    @Override
    public void delete(Path path) throws IOException {
        watcher.before(Operation.DELETE, toDelegate(path));
        synchronized (this) {
            super.delete(path);
            model.delete(toDelegate(path));
        }
    }

    private final class Channel extends FilterFileChannel {
        private final Path path;
        private final Inode inode;

        Channel(FileChannel real, Path path, Inode inode) {
            super(real);
            this.path = path;
            this.inode = inode;
        }

        @Override
        public int write(ByteBuffer bytes) throws IOException {
            watcher.before(Operation.WRITE, path);
            synchronized (FaultyDisk.this) {
                if (freeBytes == 0) {
                    throw new IOException(FULL);
                }
                ByteBuffer part = bytes.slice().limit((int) Math.min(bytes.remaining(), freeBytes));
                int count = super.write(part);
                inode.append(ISO_8859_1.decode(part.flip()).toString());
                freeBytes -= count;
                bytes.position(bytes.position() + count);
                return count;
            }
        }

        @Override
        public FileChannel truncate(long size) throws IOException {
            watcher.before(Operation.TRUNCATE, path);
            synchronized (FaultyDisk.this) {
                inode.truncate(size);
                return super.truncate(size);
            }
        }

        @Override
        public void force(boolean metadata) throws IOException {
            boolean isFolder = Files.isDirectory(path);
            try {
                watcher.before(isFolder ? Operation.SYNC_FOLDER : Operation.SYNC, path);
            } catch (IOException e) {
                synchronized (FaultyDisk.this) {
                    inode.failSync();
                }
                throw e;
            }
            synchronized (FaultyDisk.this) {
                if (isFolder) {
                    model.syncFolder(path);
                } else {
                    inode.sync();
                }
            }
        }
    }
}
