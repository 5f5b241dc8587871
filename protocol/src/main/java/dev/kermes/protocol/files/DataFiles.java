package dev.kermes.protocol.files;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The small steps of keeping data files private and durable. */
public final class DataFiles {
    /** The JDK writes through a direct buffer as large as the request, and keeps it. */
    private static final int LARGEST_WRITE = 256 << 10;

    private static final Set<PosixFilePermission> PRIVATE = Set.copyOf(PosixFilePermissions.fromString("rw-------"));

    private DataFiles() {}

    /** Opens a channel whose failures name the file. A file that this creates has mode 0600. */
    public static FileChannel open(Path file, OpenOption... options) throws IOException {
        FileChannel channel = isPosix(file)
                ? FileChannel.open(file, Set.of(options), PosixFilePermissions.asFileAttribute(PRIVATE))
                : FileChannel.open(file, options);
        return new NamedChannel(file, channel);
    }

    /** The whole of a small file. */
    public static byte[] read(Path file) throws IOException {
        try {
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw SystemErrors.naming(file, e);
        }
    }

    /** Writes all of the bytes at the channel's position. */
    public static void write(FileChannel channel, byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            done += channel.write(ByteBuffer.wrap(bytes, offset + done, Math.min(length - done, LARGEST_WRITE)));
        }
    }

    /** Takes from group and others what they may do with a file. */
    public static void makePrivate(Path file) throws IOException {
        if (isPosix(file)) {
            Files.setPosixFilePermissions(file, PRIVATE);
        }
    }

    /** Whether files there have owners' numbers and modes, as they do not on Windows. */
    public static boolean isPosix(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }

    public static Path folderOf(Path file) {
        return Objects.requireNonNull(file.toAbsolutePath().getParent());
    }

    /**
     * Makes the names in a folder durable. Only POSIX systems can open a folder, and only they need this. Some network
     * and FUSE file systems have no such sync, and then nothing more can be done.
     */
    public static void syncFolder(Path folder) throws IOException {
        if (isPosix(folder)) {
            try (FileChannel channel = open(folder, READ)) {
                channel.force(true);
            } catch (IOException e) {
                if (!SystemErrors.isSyncUnsupported(e)) {
                    throw e;
                }
            }
        }
    }

    /**
     * Cuts a file at {@code offset}, once the bytes from there on are durable in a new file beside it, and returns that
     * backup: {@code NAME.OFFSET.bak}, or {@code NAME.OFFSET-2.bak} and so on if the name is taken.
     */
    public static Path setTailAside(Path file, long offset) throws IOException {
        try (FileChannel channel = open(file, WRITE)) {
            Path backup = backUpTail(file, offset);
            channel.truncate(offset);
            channel.force(true);
            return backup;
        }
    }

    /** Deletes a file, or a folder with all that is in it. Links are not followed. */
    public static void deleteTree(Path root) throws IOException {
        try (Stream<Path> tree = Files.walk(root)) {
            for (Path each : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(each);
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** One line for a person: the file, if it is known, and the cause. */
    public static String describe(IOException e) {
        String text = Objects.requireNonNullElse(e.getMessage(), e.toString());
        return e instanceof FileSystemException named && named.getReason() == null
                ? text + ": " + SystemErrors.reason(e)
                : text;
    }

    private static Path backUpTail(Path file, long offset) throws IOException {
        String stem = file.getFileName() + "." + offset;
        Path backup = file.resolveSibling(stem + ".bak");
        for (int n = 2; Files.exists(backup) || Files.isSymbolicLink(backup); n++) {
            backup = file.resolveSibling(stem + "-" + n + ".bak");
        }
        FileChannel out = open(backup, CREATE_NEW, WRITE);
        try (out;
                FileWindow in = FileWindow.open(file)) {
            in.copy(offset, in.size(), (bytes, start, length) -> write(out, bytes, start, length));
            out.force(true);
            syncFolder(folderOf(file));
            return backup;
        } catch (IOException e) {
            Files.deleteIfExists(backup);
            throw e;
        }
    }
}
