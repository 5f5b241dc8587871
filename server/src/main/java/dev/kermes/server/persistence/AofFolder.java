package dev.kermes.server.persistence;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.function.Predicate.not;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.aof.Manifest;
import dev.kermes.protocol.aof.Manifest.Part;
import dev.kermes.protocol.files.AtomicFile;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.files.DataLock;
import dev.kermes.protocol.files.FileFault;
import dev.kermes.protocol.files.SystemErrors;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The folder of a multi-part AOF, locked for this server. At every moment the manifest on disk lists files that exist and
 * that together give a state the server has been in: a part is durable before it is listed, and deleted only after.
 */
final class AofFolder implements Closeable {
    /**
     * The files to load, in order; none if there is no AOF yet.
     *
     * @param name the manifest, or the one file of an AOF as Redis wrote before version 7
     * @param sealedBase the base if the log went on after it, so that no crash can have torn it
     */
    record Contents(List<Path> parts, Path name, @Nullable Path sealedBase) {}

    private static final Manifest EMPTY = new Manifest(null, List.of(), List.of());

    final AofBackup backup;

    private final PersistenceContext context;
    private final Path folder;
    private final String prefix;
    private @Nullable DataLock lock;

    /** How the files were when they were read, if the disk had no room for the lock then. */
    private @Nullable String readUnlocked;

    private Manifest manifest = EMPTY;

    /** Parts that the manifest on disk may list as well, because replacing it failed half-way. */
    private final Set<Part> doubtful = new HashSet<>();

    /** Whether the listed files hold this server's data. If not, replacing them would destroy somebody's only copy. */
    private boolean own;

    private AofFolder(PersistenceContext context, Path folder) {
        this.context = context;
        this.folder = folder;
        prefix = context.config().appendfilename.get().toString();
        backup = new AofBackup(context, folder, prefix + Manifest.SUFFIX);
    }

    static Path path(PersistenceContext context) {
        return context.dir().resolve(context.config().appenddirname.get().toString());
    }

    /** Reads the manifest. On a full disk that is done even though the folder cannot be {@link #claim}ed. */
    static AofFolder open(PersistenceContext context) throws IOException {
        AofFolder folder = new AofFolder(context, path(context));
        try {
            folder.claimIfThereIsRoom();
            if (Files.exists(folder.manifestFile())) {
                folder.manifest = Manifest.read(folder.manifestFile());
            }
            return folder;
        } catch (IOException e) {
            folder.close();
            String tool = RepairTools.checkAof(folder.manifestFile());
            throw e instanceof FileFault ? new IOException(e.getMessage() + RepairTools.advice(tool), e) : e;
        }
    }

    /** Makes the folder if it is missing, and locks it. That comes before any change. */
    void claim() throws IOException {
        if (lock != null) {
            return;
        }
        if (!Files.isDirectory(folder)) {
            Files.createDirectory(folder);
        }
        DataFiles.syncFolder(context.dir());
        DataLock taken = DataLock.onFolder(folder);
        try {
            if (readUnlocked != null && !readUnlocked.equals(fingerprint())) {
                throw new IOException(folder + " has changed since it was loaded, so this server must be restarted");
            }
            AtomicFile.deleteLeftovers(folder, prefix);
        } catch (IOException e) {
            taken.close();
            throw e;
        }
        lock = taken;
    }

    /** A text that differs once anyone has written to one of the files. */
    static String fingerprint(List<Path> parts) throws IOException {
        StringBuilder text = new StringBuilder();
        for (Path part : parts) {
            text.append(part.getFileName() + " " + Files.size(part) + " " + Files.getLastModifiedTime(part) + ";");
        }
        return text.toString();
    }

    Path file(Part part) {
        return folder.resolve(part.name());
    }

    /** Throws if there are parts that no manifest lists. */
    Contents contents() throws IOException {
        if (!hasManifest() && !Files.exists(firstStartMarker())) {
            for (Path part : unlistedParts()) {
                if (Files.size(part) > 0) {
                    throw new IOException(manifestFile() + " is missing, yet " + part + " holds data. Restore the"
                            + " manifest, or move the folder away to start without it"
                            + RepairTools.advice(RepairTools.checkAof(folder)));
                }
            }
        }
        if (awaitsTakeover()) {
            return new Contents(List.of(singleFile()), singleFile(), null);
        }
        Part sealed = manifest.increments().isEmpty() ? null : manifest.base();
        List<Path> parts = manifest.parts().stream().map(this::file).toList();
        return new Contents(parts, manifestFile(), sealed == null ? null : file(sealed));
    }

    /** A server that was killed leaves unsynced bytes, which all that follows is going to build on. */
    void syncContents() throws IOException {
        for (Path part : contents().parts()) {
            // Windows syncs only a file that is open for writing.
            try (FileChannel channel = DataFiles.open(part, DataFiles.isPosix(part) ? READ : WRITE)) {
                channel.force(true);
            }
        }
    }

    /** Call it once the {@link #contents} are loaded, or there were none. After a failure it may be called again. */
    void adopt() throws IOException {
        claim();
        own = true;
        if (awaitsTakeover()) {
            publish(new Manifest(new Part(prefix, 1), List.of(), List.of()));
            Files.move(singleFile(), folder.resolve(prefix), ATOMIC_MOVE);
            DataFiles.syncFolder(folder);
            DataFiles.syncFolder(context.dir());
            context.log().notice("Moved the single-file AOF into " + folder);
        } else if (Files.isRegularFile(singleFile())) {
            context.log().warning(singleFile() + " is not loaded, because " + folder + " holds an AOF already");
        } else if (!hasManifest()) {
            for (Path part : unlistedParts()) {
                Files.delete(part);
            }
        }
        DataFiles.syncFolder(folder);
        Files.deleteIfExists(firstStartMarker());
        deleteHistory();
    }

    long baseSize() throws IOException {
        Part base = manifest.base();
        return base == null ? 0 : Files.size(file(base));
    }

    /** The bytes of all listed files. */
    long size() throws IOException {
        long bytes = 0;
        for (Part part : manifest.parts()) {
            bytes += Files.size(file(part));
        }
        return bytes;
    }

    private @Nullable Part lastIncrement() {
        List<Part> increments = manifest.increments();
        return increments.isEmpty() ? null : increments.get(increments.size() - 1);
    }

    /** The last increment, which is made and listed if there is none. */
    Part requireIncrement() throws IOException {
        Part last = lastIncrement();
        if (last != null) {
            return last;
        }
        Part first = createIncrement();
        try {
            list(first);
        } catch (IOException e) {
            discard(first);
            throw e;
        }
        return first;
    }

    /** Makes an empty increment, which is not listed yet. */
    Part createIncrement() throws IOException {
        markFirstStart();
        Part last = lastIncrement();
        Part part = unusedName(last, sequence -> Part.increment(prefix, sequence));
        try (FileChannel channel = DataFiles.open(file(part), CREATE_NEW, WRITE)) {
            channel.force(true);
            DataFiles.syncFolder(folder);
        } catch (IOException e) {
            discard(part);
            throw e;
        }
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
        backup.settle(manifest);
        if (own) {
            backup.prepare(manifest, increments);
            manifest.parts().stream().filter(part -> !increments.contains(part)).forEach(history::add);
        } else if (hasManifest()) {
            Path kept = folder.resolve(prefix + "." + base.sequence() + ".replaced" + Manifest.SUFFIX + ".bak");
            AtomicFile.replace(kept, manifest.toBytes());
            context.log()
                    .warning("The new AOF replaces one that this server did not load. Its files stay; see " + kept);
        }
        // A deleted part's name may have been given out again, and Redis deletes whatever is named as history.
        history.removeIf(old -> old.equals(base) || increments.contains(old));
        publish(new Manifest(base, increments, history));
        own = true;
        backup.onReplaced(increments);
        deleteHistory();
    }

    /** Deletes a part that this server made, unless the manifest may list it. */
    void discard(Part part) {
        if (!manifest.parts().contains(part)) {
            backup.onDiscard(part);
        }
        if (!manifest.parts().contains(part) && !doubtful.contains(part)) {
            delete(List.of(file(part)));
        }
    }

    @Override
    public void close() throws IOException {
        if (lock != null) {
            lock.close();
        }
    }

    private void claimIfThereIsRoom() throws IOException {
        try {
            claim();
        } catch (IOException e) {
            if (!SystemErrors.isDiskFull(e)) {
                throw e;
            }
            readUnlocked = fingerprint();
        }
    }

    private String fingerprint() throws IOException {
        Stream<Path> single = Stream.of(singleFile()).filter(Files::exists);
        return fingerprint(
                Stream.concat(single, unlistedParts().stream().sorted()).toList());
    }

    private Path manifestFile() {
        return folder.resolve(prefix + Manifest.SUFFIX);
    }

    private boolean hasManifest() {
        return !manifest.parts().isEmpty();
    }

    private void publish(Manifest next) throws IOException {
        try (AtomicFile file = new AtomicFile(manifestFile())) {
            file.write(Slice.of(next.toBytes()));
            next.parts().stream().filter(not(manifest.parts()::contains)).forEach(doubtful::add);
            file.commit();
        }
        manifest = next;
        List<Part> settled = List.copyOf(doubtful);
        doubtful.clear();
        settled.forEach(this::discard);
        Files.deleteIfExists(firstStartMarker());
    }

    /** The manifest on disk goes on naming them as history, so that a crash now leaves nothing behind for good. */
    private void deleteHistory() {
        try {
            backup.settle(manifest);
        } catch (IOException e) {
            context.log().warning("Cannot finish the backup of a flush, so old parts stay: " + DataFiles.describe(e));
            return;
        }
        List<Part> live = manifest.parts();
        delete(manifest.history().stream()
                .filter(old -> live.stream().noneMatch(part -> part.name().equals(old.name())))
                .map(this::file)
                .toList());
        manifest = new Manifest(manifest.base(), manifest.increments(), List.of());
    }

    private void delete(List<Path> named) {
        // A name that is free now may be given to a new part before the other thread gets to it.
        List<Path> files = named.stream().filter(Files::exists).toList();
        if (files.isEmpty()) {
            return;
        }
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
        claim();
        if (!hasManifest() && unlistedParts().isEmpty()) {
            DataFiles.open(firstStartMarker(), CREATE, WRITE).close();
            DataFiles.syncFolder(folder);
        }
    }

    private List<Path> unlistedParts() throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        Pattern name = Pattern.compile(Pattern.quote(prefix) + "(\\.\\d+\\.(base\\.rdb|base\\.aof|incr\\.aof))?");
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(
                            file -> name.matcher(file.getFileName().toString()).matches())
                    .toList();
        }
    }
}
