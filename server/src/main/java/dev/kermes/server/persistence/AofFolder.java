package dev.kermes.server.persistence;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.kermes.protocol.aof.Manifest;
import dev.kermes.protocol.aof.Manifest.Part;
import dev.kermes.protocol.files.AtomicFile;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.files.DataLock;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The folder of a multi-part AOF, locked for this server. At every moment the manifest on disk lists files that exist and
 * that together give a state the server has been in: a part is durable before it is listed, and deleted only after.
 */
final class AofFolder implements Closeable {
    private static final Manifest EMPTY = new Manifest(null, List.of(), List.of());

    private final Context context;
    private final Path folder;
    private final String prefix;
    private final DataLock lock;
    private Manifest manifest = EMPTY;

    /** If replacing the manifest failed half-way, the one on disk may be this instead. */
    private Manifest attempted = EMPTY;

    /** Whether the listed files hold this server's data. If not, replacing them would destroy somebody's only copy. */
    private boolean own;

    private AofFolder(Context context, Path folder, DataLock lock) {
        this.context = context;
        this.folder = folder;
        this.lock = lock;
        prefix = context.config().appendfilename.get().toString();
    }

    static Path path(Context context) {
        return context.dir().resolve(context.config().appenddirname.get().toString());
    }

    /** Makes the folder if it is missing. */
    static AofFolder open(Context context) throws IOException {
        Path path = path(context);
        if (!Files.isDirectory(path)) {
            Files.createDirectory(path);
        }
        DataFiles.syncFolder(context.dir());
        AofFolder folder = new AofFolder(context, path, DataLock.onFolder(path));
        try {
            AtomicFile.deleteLeftovers(path, folder.prefix);
            if (Files.exists(folder.manifestFile())) {
                folder.manifest = Manifest.read(folder.manifestFile());
            }
            return folder;
        } catch (IOException e) {
            folder.close();
            throw e;
        }
    }

    Path manifestFile() {
        return folder.resolve(prefix + Manifest.SUFFIX);
    }

    Path file(Part part) {
        return folder.resolve(part.name());
    }

    boolean hasManifest() {
        return !manifest.parts().isEmpty();
    }

    /**
     * The files to load, in order; none if there is no AOF yet. That may be an AOF of one file, as Redis wrote before
     * version 7. Throws if there are parts that no manifest lists.
     */
    List<Path> filesToLoad() throws IOException {
        if (awaitsTakeover()) {
            return List.of(singleFile());
        }
        if (!hasManifest() && !Files.exists(firstStartMarker())) {
            for (Path part : unlistedParts()) {
                if (Files.size(part) > 0) {
                    throw new IOException(manifestFile() + " is missing, yet " + part + " holds data. Restore the"
                            + " manifest, or move the folder away to start without it");
                }
            }
        }
        return manifest.parts().stream().map(this::file).toList();
    }

    /** Call it once {@link #filesToLoad} are loaded, or there were none. */
    void adopt() throws IOException {
        own = true;
        if (awaitsTakeover()) {
            publish(new Manifest(new Part(prefix, 1), List.of(), List.of()));
            Files.move(singleFile(), folder.resolve(prefix), ATOMIC_MOVE);
            DataFiles.syncFolder(folder);
            DataFiles.syncFolder(context.dir());
            context.log().notice("Moved the single-file AOF into " + folder);
        } else if (!hasManifest()) {
            for (Path part : unlistedParts()) {
                Files.delete(part);
            }
        }
        Files.deleteIfExists(firstStartMarker());
        deleteHistory();
    }

    /** The bytes of all listed files. */
    long size() throws IOException {
        long bytes = 0;
        for (Part part : manifest.parts()) {
            bytes += Files.size(file(part));
        }
        return bytes;
    }

    @Nullable
    Part lastIncrement() {
        List<Part> increments = manifest.increments();
        return increments.isEmpty() ? null : increments.get(increments.size() - 1);
    }

    /** Makes an empty increment, which is not listed yet. */
    Part createIncrement() throws IOException {
        markFirstStart();
        Part last = lastIncrement();
        Part part = unusedName(last, sequence -> Part.increment(prefix, sequence));
        try (FileChannel channel = DataFiles.open(file(part), CREATE_NEW, WRITE)) {
            channel.force(true);
        }
        DataFiles.syncFolder(folder);
        return part;
    }

    Part nextBase(boolean isRdb) throws IOException {
        markFirstStart();
        return unusedName(manifest.base(), sequence -> Part.base(prefix, sequence, isRdb));
    }

    void list(Part increment) throws IOException {
        publish(manifest.withIncrement(increment));
    }

    /** Lists these parts in place of all others. */
    void replaceAll(Part base, List<Part> increments) throws IOException {
        List<Part> history = new ArrayList<>(manifest.history());
        if (own) {
            manifest.parts().stream().filter(part -> !increments.contains(part)).forEach(history::add);
        } else if (hasManifest()) {
            Path kept = folder.resolve(prefix + "." + base.sequence() + ".replaced" + Manifest.SUFFIX + ".bak");
            AtomicFile.replace(kept, manifest.toBytes());
            context.log()
                    .warning("The new AOF replaces one that this server did not load. Its files stay; see " + kept);
        }
        publish(new Manifest(base, increments, history));
        own = true;
        deleteHistory();
    }

    boolean mayBeListed(Part part) {
        return manifest.parts().contains(part) || attempted.parts().contains(part);
    }

    /** Deletes a part that was never listed. */
    void discard(Part part) {
        delete(List.of(file(part)));
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private void publish(Manifest next) throws IOException {
        attempted = next;
        AtomicFile.replace(manifestFile(), next.toBytes());
        manifest = next;
        Files.deleteIfExists(firstStartMarker());
    }

    /** The manifest on disk goes on naming them as history, so that a crash now leaves nothing behind for good. */
    private void deleteHistory() {
        List<Part> live = manifest.parts();
        delete(manifest.history().stream()
                .filter(old -> live.stream().noneMatch(part -> part.name().equals(old.name())))
                .map(this::file)
                .toList());
        manifest = new Manifest(manifest.base(), manifest.increments(), List.of());
    }

    private void delete(List<Path> files) {
        // Freeing gigabytes of blocks takes the kernel a while.
        context.background().execute(() -> {
            for (Path file : files) {
                try {
                    Files.deleteIfExists(file);
                } catch (IOException e) {
                    context.log().warning("Cannot delete an old part of the AOF: " + DataFiles.describe(e));
                }
            }
        });
    }

    /** Never a file that exists: it may be somebody else's, or about to be deleted. */
    private Part unusedName(@Nullable Part last, LongFunction<Part> named) {
        long sequence = last == null ? 1 : last.sequence() + 1;
        while (Files.exists(file(named.apply(sequence)))) {
            sequence++;
        }
        return named.apply(sequence);
    }

    private Path singleFile() {
        return context.dir().resolve(prefix);
    }

    /** Also true if a crash came between listing the single file and moving it. */
    private boolean awaitsTakeover() {
        boolean listedAlone = manifest.parts().equals(List.of(new Part(prefix, 1)));
        return Files.isRegularFile(singleFile())
                && (!hasManifest() || listedAlone)
                && !Files.exists(folder.resolve(prefix));
    }

    /** While this file exists, parts without a manifest are those of a first rewrite that never finished. */
    private Path firstStartMarker() {
        return folder.resolve(prefix + ".starting");
    }

    private void markFirstStart() throws IOException {
        if (!hasManifest() && unlistedParts().isEmpty()) {
            DataFiles.open(firstStartMarker(), CREATE, WRITE).close();
            DataFiles.syncFolder(folder);
        }
    }

    private List<Path> unlistedParts() throws IOException {
        Pattern name = Pattern.compile(Pattern.quote(prefix) + "(\\.\\d+\\.(base\\.rdb|base\\.aof|incr\\.aof))?");
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(
                            file -> name.matcher(file.getFileName().toString()).matches())
                    .toList();
        }
    }
}
