package dev.kermes.raft.store;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.server.log.Log;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogFormat;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedOutputStream;
import org.apache.ratis.util.SizeInBytes;
import org.jspecify.annotations.Nullable;

/** Reads the whole log before Ratis opens it. It refuses damage, and clears away what a crash has left half done. */
final class LogCheck {
    private static final long OPEN = -1;

    /** What can be read of one file. {@code fault} is why it cannot be read further. */
    private static final class Segment {
        final Path file;
        final long first;
        final long namedLast;
        long last;
        long soundBytes;

        @Nullable
        String fault;

        /** The name of the open one is {@code log_inprogress_FIRST}, and that of the others {@code log_FIRST-LAST}. */
        Segment(Path file) {
            this.file = file;
            String[] range =
                    file.getFileName().toString().replaceFirst(".*_", "").split("-", -1);
            first = Long.parseLong(range[0]);
            namedLast = range.length > 1 ? Long.parseLong(range[1]) : OPEN;
            last = first - 1;
        }

        boolean isShort() {
            return last < namedLast;
        }

        void add(LogEntryProto entry) {
            if (entry.getIndex() != last + 1) {
                throw new IllegalStateException("entry " + entry.getIndex() + " follows " + last);
            }
            int size = entry.getSerializedSize();
            soundBytes = Math.max(soundBytes, SegmentedRaftLogFormat.getHeaderLength())
                    + CodedOutputStream.computeUInt32SizeNoTag(size)
                    + size
                    + Integer.BYTES;
            last++;
        }
    }

    private LogCheck() {}

    /** The snapshot and the log together must reach {@code syncedIndex}. Nothing is changed unless they do. */
    static void run(RaftStorage storage, long snapshotIndex, long syncedIndex, Log log) throws IOException {
        List<Segment> segments = new ArrayList<>();
        // The segments before this one are left from before a snapshot came, and Ratis could not go on from them.
        int firstNeeded = 0;
        long last = snapshotIndex;
        List<LogSegmentPath> paths = LogSegmentPath.getLogSegmentPaths(storage);
        for (LogSegmentPath path : paths) {
            Segment segment = read(path);
            // Ratis cuts the last one short before it renames it.
            boolean mayBeShort = segments.size() == paths.size() - 1 && segment.last >= segment.first;
            if (segment.namedLast != OPEN && (segment.fault != null || (segment.isShort() && !mayBeShort))) {
                throw new DamageException(segment.file + " cannot be read beyond entry " + segment.last);
            }
            if (segments.isEmpty() || segment.first != last + 1) {
                if (last > snapshotIndex || segment.first > snapshotIndex + 1) {
                    throw new DamageException("the entries before " + segment.file + " are missing");
                }
                firstNeeded = segments.size();
            }
            segments.add(segment);
            last = segment.last;
        }
        if (Math.max(last, snapshotIndex) < syncedIndex) {
            throw new DamageException("its log can be read up to entry " + Math.max(last, snapshotIndex)
                    + ", but had reached " + syncedIndex);
        }
        for (int i = 0; i < segments.size(); i++) {
            Segment segment = segments.get(i);
            if (i < firstNeeded || last < snapshotIndex) {
                Files.delete(segment.file);
            } else if (segment.isShort()) {
                Files.move(segment.file, segment.file.resolveSibling("log_" + segment.first + "-" + segment.last));
            } else if (segment.fault != null) {
                Path tail = DataFiles.setTailAside(segment.file, segment.soundBytes);
                log.warning("The Raft log ends in an entry that was being written. Its bytes are now in " + tail);
            }
        }
        syncEnd(storage);
    }

    /** Ratis counts all that it can read as synced, but after a kill the end may be only in the system's cache. */
    private static void syncEnd(RaftStorage storage) throws IOException {
        List<LogSegmentPath> paths = LogSegmentPath.getLogSegmentPaths(storage);
        if (!paths.isEmpty()) {
            try (FileChannel last = DataFiles.open(paths.get(paths.size() - 1).getPath(), StandardOpenOption.WRITE)) {
                last.force(true);
            }
        }
        DataFiles.syncFolder(storage.getStorageDir().getCurrentDir().toPath());
    }

    private static Segment read(LogSegmentPath path) {
        Segment segment = new Segment(path.getPath());
        try {
            LogSegment.readSegmentFile(
                    segment.file.toFile(),
                    path.getStartEnd(),
                    SizeInBytes.valueOf(MemberFolder.LARGEST_ENTRY),
                    RaftServerConfigKeys.Log.CorruptionPolicy.EXCEPTION,
                    null,
                    segment::add);
        } catch (IOException | IllegalStateException e) {
            segment.fault = String.valueOf(e.getMessage());
        }
        return segment;
    }
}
