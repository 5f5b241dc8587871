package dev.kermes.raft.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.files.AtomicFile;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.files.DataLock;
import dev.kermes.server.log.Log;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.server.storage.RaftStorageMetadata;
import org.apache.ratis.util.FileUtils;
import org.apache.ratis.util.SizeInBytes;
import org.jspecify.annotations.Nullable;

/**
 * The folder {@code raft} in a member's {@code dir}. Any thread may use it.
 *
 * <p>The file {@code member} has the member's id and address, and names its snapshot. The id is made with the folder, so
 * a member that has lost its disk comes back as a stranger, whose vote nobody counts.
 */
public final class MemberFolder implements Closeable {
    /** No entry of the log is larger, and nor are those of one message together. */
    public static final int LARGEST_ENTRY = 1 << 20;

    private static final String FORMAT = "kermes-raft 1";
    private static final String SNAPSHOT = "snapshot-";

    public final String id;

    private final Path root;
    private final String address;
    private final DataLock lock;
    private volatile @Nullable Checkpoint snapshot;
    private volatile @Nullable Watermark watermark;
    private volatile @Nullable Path openSegment;

    private MemberFolder(Path root, String address, DataLock lock, Log log) throws IOException {
        this.root = root;
        this.address = address;
        this.lock = lock;
        AtomicFile.deleteLeftovers(root, "");
        if (!Files.exists(memberFile()) && files("").stream().allMatch(file -> file.endsWith("kermes.lock"))) {
            id = HexFormat.of().toHexDigits(new SecureRandom().nextLong());
            writeMemberFile(null);
            DataFiles.syncFolder(DataFiles.folderOf(root));
            return;
        }
        List<String> lines = readMemberFile();
        id = lines.get(1);
        if (!lines.get(3).isEmpty() && !lines.get(2).equals(address)) {
            throw new IOException(root + " belongs to the member " + lines.get(2) + ", and this server is " + address);
        }
        if (!lines.get(3).isEmpty()) {
            snapshot = Checkpoint.decode(lines.get(3));
            check(Objects.requireNonNull(snapshot), log);
        }
        for (Path file : files(SNAPSHOT)) {
            if (snapshot == null || !file.equals(fileOf(snapshot))) {
                Files.delete(file);
            }
        }
    }

    /** Makes the folder if there is none. Throws if another server has it, or if it is damaged. */
    public static MemberFolder open(Path dir, String address, Log log) throws IOException {
        Path root = dir.resolve("raft");
        if (!Files.isDirectory(root)) {
            Files.createDirectory(root);
            if (root.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwx------"));
            }
        }
        DataLock lock = DataLock.onFolder(root);
        try {
            return new MemberFolder(root, address, lock, log);
        } catch (IOException e) {
            lock.close();
            throw e instanceof DamageException ? new IOException(adviceOnDamage(root, e.getMessage()), e) : e;
        }
    }

    /** What to tell whoever runs a member whose files are no longer whole. */
    public String adviceOnDamage(String what) {
        return adviceOnDamage(root, what);
    }

    /** Where the snapshot stands in the log. Null until the member has one, and so belongs to a group. */
    public @Nullable Checkpoint snapshot() {
        return snapshot;
    }

    /** It is deleted when the next snapshot is published. */
    public Path fileOf(Checkpoint checkpoint) {
        return root.resolve(SNAPSHOT + checkpoint.index() + ".rdb");
    }

    /** A name for a file that is to be {@link #publish}ed. */
    public Path newSnapshotFile() {
        return root.resolve(SNAPSHOT + "new-" + UUID.randomUUID() + ".rdb");
    }

    /** Makes a synced file the snapshot, unless there is a later one. Its index must be committed. */
    public synchronized void publish(Path file, Checkpoint checkpoint) throws IOException {
        Checkpoint old = snapshot;
        if (old != null && old.index() >= checkpoint.index()) {
            Files.delete(file);
            return;
        }
        if (old == null) {
            format(checkpoint);
        }
        Files.move(file, fileOf(checkpoint), StandardCopyOption.ATOMIC_MOVE);
        DataFiles.syncFolder(root);
        writeMemberFile(checkpoint);
        snapshot = checkpoint;
        if (old != null) {
            Files.deleteIfExists(fileOf(old));
        }
    }

    /** What Ratis is given as its storage. It keeps a group's files in a folder of its own there. */
    public Path logFolder() {
        return root.resolve("log");
    }

    public Watermark watermark() {
        return Objects.requireNonNull(watermark);
    }

    /** Ratis syncs the file of the term and the vote, but not its new name. Call this before another member is told. */
    public void syncVote(RaftStorageMetadata metadata) throws IOException {
        if (watermark().isNews(metadata)) {
            DataFiles.syncFolder(segmentFolder(Objects.requireNonNull(snapshot)));
            watermark().onVoteSynced(metadata);
        }
    }

    /** Nor does it sync the name of a new segment. Call this before each sync of the log. */
    public void syncSegmentName() throws IOException {
        Path known = openSegment;
        if (known == null || !known.toFile().exists()) {
            Path folder = segmentFolder(Objects.requireNonNull(snapshot));
            DataFiles.syncFolder(folder);
            try (Stream<Path> files = Files.list(folder)) {
                openSegment = files.filter(file -> file.getFileName().toString().matches("log_inprogress_\\d+"))
                        .findAny()
                        .orElse(null);
            }
        }
    }

    /** The entries from this index on are about to go, and perhaps their segment, whose name may then be used again. */
    public void beforeTruncation(long index) throws IOException {
        openSegment = null;
        watermark().beforeTruncation(index);
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            if (watermark != null) {
                watermark.close();
            }
        }
    }

    private static String adviceOnDamage(Path root, @Nullable String what) {
        return "This member's files are damaged, so it must not vote: " + what + ". If a majority of the group is"
                + " whole, move " + root + " away and start it again. It then gets the data from the others";
    }

    private void check(Checkpoint checkpoint, Log log) throws IOException {
        for (Path needed : List.of(fileOf(checkpoint), segmentFolder(checkpoint).resolve("raft-meta"))) {
            if (!Files.exists(needed)) {
                throw new DamageException(needed + " is missing");
            }
        }
        watermark = Watermark.open(root.resolve("watermark"));
        try (RaftStorage storage = storage(checkpoint, RaftStorage.StartupOption.RECOVER)) {
            try {
                storage.initialize();
            } catch (IOException e) {
                throw new DamageException(DataFiles.describe(e));
            }
            if (!watermark().agreesWith(storage.getMetadataFile().getMetadata())) {
                throw new DamageException("it has forgotten its last vote");
            }
            LogCheck.run(storage, checkpoint.index(), watermark().logIndex(), log);
        } catch (IOException e) {
            watermark().close();
            throw e;
        }
        writeConfiguration(checkpoint);
    }

    private void format(Checkpoint checkpoint) throws IOException {
        FileUtils.deleteFully(logFolder()); // From a try that crashed, and so with no entry or vote.
        try (RaftStorage storage = storage(checkpoint, RaftStorage.StartupOption.FORMAT)) {
            storage.initialize();
        }
        writeConfiguration(checkpoint);
        DataFiles.syncFolder(DataFiles.folderOf(segmentFolder(checkpoint)));
        DataFiles.syncFolder(logFolder());
        Watermark.create(root.resolve("watermark"));
        watermark = Watermark.open(root.resolve("watermark"));
    }

    /** Ratis's own file of the members has no checksum, and may lag behind the snapshot. The log has all later ones. */
    private void writeConfiguration(Checkpoint checkpoint) throws IOException {
        AtomicFile.replace(
                segmentFolder(checkpoint).resolve("raft-meta.conf"),
                checkpoint.configuration().toByteArray());
    }

    private RaftStorage storage(Checkpoint checkpoint, RaftStorage.StartupOption option) throws IOException {
        return RaftStorage.newBuilder()
                .setDirectory(DataFiles.folderOf(segmentFolder(checkpoint)).toFile())
                .setOption(option)
                .setStorageFreeSpaceMin(SizeInBytes.ZERO)
                .build();
    }

    private Path segmentFolder(Checkpoint checkpoint) {
        return logFolder().resolve(checkpoint.group().toString()).resolve("current");
    }

    private Path memberFile() {
        return root.resolve("member");
    }

    private void writeMemberFile(@Nullable Checkpoint checkpoint) throws IOException {
        List<String> lines = List.of(FORMAT, id, address, checkpoint == null ? "" : checkpoint.encode());
        AtomicFile.replace(memberFile(), (String.join("\n", lines) + "\n" + checksum(lines) + "\n").getBytes(UTF_8));
    }

    private List<String> readMemberFile() throws IOException {
        List<String> lines = Files.exists(memberFile())
                ? new String(DataFiles.read(memberFile()), UTF_8).lines().toList()
                : List.of();
        if (lines.size() != 5 || !lines.get(4).equals(checksum(lines.subList(0, 4)))) {
            throw new DamageException(memberFile() + " is missing, or fails its checksum");
        }
        if (!lines.get(0).equals(FORMAT)) {
            throw new IOException(memberFile() + " is from a newer version of Kermes");
        }
        return lines;
    }

    private static String checksum(List<String> lines) {
        CRC32C crc = new CRC32C();
        crc.update(String.join("\n", lines).getBytes(UTF_8));
        return Long.toHexString(crc.getValue());
    }

    private List<Path> files(String prefix) throws IOException {
        try (Stream<Path> files = Files.list(root)) {
            return files.filter(file -> file.getFileName().toString().startsWith(prefix))
                    .toList();
        }
    }
}
