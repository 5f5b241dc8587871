package dev.kermes.protocol.files;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.kermes.protocol.Slice;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A file that appears whole or not at all. It is written, unbuffered and with mode 0600, under a temporary name beside
 * its target. Closing it without a commit deletes it.
 */
public final class AtomicFile implements Closeable {
    private static final String SUFFIX = ".kermes-tmp";

    private final Path target;
    private final Path temporary;
    private final FileChannel channel;

    public AtomicFile(Path target) throws IOException {
        this.target = target;
        String unique = Integer.toHexString(ThreadLocalRandom.current().nextInt());
        temporary = target.resolveSibling(target.getFileName() + "." + unique + SUFFIX);
        channel = DataFiles.open(temporary, CREATE_NEW, WRITE);
    }

    /** Gives a small file new content. */
    public static void replace(Path target, byte[] content) throws IOException {
        try (AtomicFile file = new AtomicFile(target)) {
            file.write(Slice.of(content));
            file.commit();
        }
    }

    /** Gives the target the content of another file. */
    public static void copy(Path source, Path target) throws IOException {
        try (FileWindow in = FileWindow.open(source);
                AtomicFile out = new AtomicFile(target)) {
            in.copy(0, in.size(), (bytes, start, length) -> DataFiles.write(out.channel, bytes, start, length));
            out.commit();
        }
    }

    /** Deletes what a crash left of targets whose names start with {@code prefix}. Hold their {@link DataLock}. */
    public static void deleteLeftovers(Path folder, String prefix) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                String name = file.getFileName().toString();
                if (name.startsWith(prefix) && name.endsWith(SUFFIX)) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }

    /** Where the bytes are until the commit. */
    public Path temporary() {
        return temporary;
    }

    public FileChannel channel() {
        return channel;
    }

    public void write(Slice bytes) throws IOException {
        DataFiles.write(channel, bytes.array(), bytes.offset(), bytes.length());
    }

    /** Syncs the file, renames it over the target, and syncs the folder. */
    public void commit() throws IOException {
        finish();
        Files.move(temporary, target, ATOMIC_MOVE);
        DataFiles.syncFolder(DataFiles.folderOf(target));
    }

    /** As {@link #commit}, but fails if the target exists. */
    public void commitAsNew() throws IOException {
        finish();
        Files.move(temporary, target);
        DataFiles.syncFolder(DataFiles.folderOf(target));
    }

    @Override
    public void close() throws IOException {
        try {
            channel.close();
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    private void finish() throws IOException {
        channel.force(true);
        channel.close();
    }
}
