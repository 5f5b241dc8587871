package dev.kermes.dist;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.spi.FileSystemProvider;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.lucene.tests.mockfile.FilterFileSystem;
import org.apache.lucene.tests.mockfile.FilterPath;
import org.apache.lucene.tests.mockfile.HandleTrackingFS;

/**
 * Adds the rules of Windows that Jimfs lacks, to Jimfs or to the real disk. There are no POSIX attributes, a folder cannot be
 * opened or renamed over, and nothing that is open can be renamed, replaced or deleted. That last is stricter than NTFS,
 * which lets Java rename and delete its own open files.
 */
public final class WindowsRules extends HandleTrackingFS {
    private static final Set<String> VIEWS = Set.of("basic", "owner", "dos");

    private final Map<Object, Path> open = Collections.synchronizedMap(new IdentityHashMap<>());

    /** For {@code -Djava.nio.file.spi.DefaultFileSystemProvider}, which puts a whole program under the rules. */
    public WindowsRules(FileSystemProvider real) {
        this("file", real.getFileSystem(URI.create("file:///")));
    }

    private WindowsRules(String scheme, FileSystem under) {
        super(scheme, under);
        fileSystem = new FilterFileSystem(this, under) {
            @Override
            public Set<String> supportedFileAttributeViews() {
                return VIEWS;
            }

            /** A server's {@code dir} has passed through this machine's own paths, and so lacks a drive. */
            @Override
            public Path getPath(String first, String... more) {
                boolean lacksDrive = first.startsWith("/") && getSeparator().equals("\\");
                return super.getPath(lacksDrive ? "C:" + first : first, more);
            }
        };
    }

    static FileSystem over(FileSystem under) {
        return new WindowsRules("windows://", under).fileSystem;
    }

    /** The real disk's own paths refuse this once it is no longer the default. */
    @Override
    public FilterPath wrapPath(Path path) {
        return new FilterPath(path, fileSystem) {
            @Override
            public File toFile() {
                return new File(toString());
            }
        };
    }

    @Override
    protected void onOpen(Path path, Object stream) {
        if (!(stream instanceof DirectoryStream)) {
            open.put(stream, path.toAbsolutePath().normalize());
        }
    }

    @Override
    protected void onClose(Path path, Object stream) {
        open.remove(stream);
    }

    @Override
    public FileChannel newFileChannel(Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
            throws IOException {
        checkOpening(path, attributes);
        return super.newFileChannel(path, options, attributes);
    }

    @Override
    public SeekableByteChannel newByteChannel(
            Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes) throws IOException {
        checkOpening(path, attributes);
        return super.newByteChannel(path, options, attributes);
    }

    @Override
    public void move(Path source, Path target, CopyOption... options) throws IOException {
        requireClosed(source);
        requireClosed(target);
        if (Files.isDirectory(target)) {
            throw new AccessDeniedException(target.toString(), null, "It is a folder");
        }
        // Windows replaces the target of an atomic move, and Jimfs only when told to.
        boolean isAtomic = List.of(options).contains(StandardCopyOption.ATOMIC_MOVE);
        super.move(source, target, isAtomic ? new CopyOption[] {StandardCopyOption.REPLACE_EXISTING} : options);
    }

    @Override
    public void delete(Path path) throws IOException {
        requireClosed(path);
        super.delete(path);
    }

    @Override
    public boolean deleteIfExists(Path path) throws IOException {
        requireClosed(path);
        return super.deleteIfExists(path);
    }

    @Override
    public <V extends FileAttributeView> V getFileAttributeView(Path path, Class<V> type, LinkOption... options) {
        return type == PosixFileAttributeView.class ? null : super.getFileAttributeView(path, type, options);
    }

    @Override
    public <A extends BasicFileAttributes> A readAttributes(Path path, Class<A> type, LinkOption... options)
            throws IOException {
        requireView(type == PosixFileAttributes.class ? "posix:*" : "*");
        return super.readAttributes(path, type, options);
    }

    @Override
    public Map<String, Object> readAttributes(Path path, String names, LinkOption... options) throws IOException {
        requireView(names);
        return super.readAttributes(path, names, options);
    }

    @Override
    public void setAttribute(Path path, String name, Object value, LinkOption... options) throws IOException {
        requireView(name);
        super.setAttribute(path, name, value, options);
    }

    private static void checkOpening(Path path, FileAttribute<?>... attributes) throws IOException {
        Stream.of(attributes).forEach(attribute -> requireView(attribute.name()));
        if (Files.isDirectory(path)) {
            throw new AccessDeniedException(path.toString(), null, "It is a folder");
        }
    }

    private static void requireView(String name) {
        if (name.contains(":") && !VIEWS.contains(name.substring(0, name.indexOf(':')))) {
            throw new UnsupportedOperationException(name + " is not supported");
        }
    }

    private void requireClosed(Path path) throws IOException {
        Path whole = path.toAbsolutePath().normalize();
        synchronized (open) {
            if (open.values().stream().anyMatch(file -> file.startsWith(whole))) {
                throw new AccessDeniedException(path.toString(), null, "It is open");
            }
        }
    }
}
