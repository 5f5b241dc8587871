package dev.kermes.raft.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.apache.ratis.server.storage.RaftStorageMetadata;

/**
 * How far the log and the votes are known to have reached the disk. Ratis takes a log that has lost its end, or a whole
 * file, for one that was never longer, and only this tells them apart.
 *
 * <p>It is written after what it describes is synced, and before anyone is told. So it needs no sync of its own on the
 * way of a write: after a power failure it is only lower than it could be. Any thread may use it.
 */
public final class Watermark implements Closeable {
    private static final int CHECKED_BYTES = 3 * Long.BYTES + Integer.BYTES;
    private static final int BYTES = CHECKED_BYTES + Integer.BYTES;

    /** Unlike a channel, it survives an interrupt of one of Ratis's threads. */
    private final RandomAccessFile file;

    private final ByteBuffer bytes = ByteBuffer.allocate(BYTES);
    private long logIndex;
    private long commitIndex;
    private long term;
    private int vote;
    private boolean unsynced;

    private Watermark(Path path) throws IOException {
        file = new RandomAccessFile(path.toFile(), "rw");
    }

    static void create(Path path) throws IOException {
        try (Watermark empty = new Watermark(path)) {
            empty.write();
            empty.sync();
        }
    }

    static Watermark open(Path path) throws IOException {
        ByteBuffer stored = ByteBuffer.wrap(Files.exists(path) ? Files.readAllBytes(path) : new byte[0]);
        if (stored.limit() != BYTES || stored.getInt(CHECKED_BYTES) != checksum(stored)) {
            throw new DamageException(path + " is missing, or fails its checksum");
        }
        Watermark mark = new Watermark(path);
        mark.logIndex = stored.getLong();
        mark.commitIndex = stored.getLong();
        mark.term = stored.getLong();
        mark.vote = stored.getInt();
        return mark;
    }

    synchronized long logIndex() {
        return logIndex;
    }

    public synchronized long commitIndex() {
        return commitIndex;
    }

    public synchronized void onSynced(long index) throws IOException {
        if (index > logIndex) {
            logIndex = index;
            write();
        }
    }

    public synchronized void onCommitted(long index) throws IOException {
        if (index > commitIndex) {
            commitIndex = index;
            logIndex = Math.max(logIndex, index);
            write();
        }
    }

    /** The entries from this index on are about to go, since a leader has others. */
    public synchronized void beforeTruncation(long index) throws IOException {
        logIndex = Math.min(logIndex, index - 1);
        write();
        sync();
    }

    /** Whether this is a term or a vote that {@link #onVoteSynced} has not been told. */
    synchronized boolean isNews(RaftStorageMetadata metadata) {
        return metadata.getTerm() > term || (metadata.getTerm() == term && vote == 0 && voteOf(metadata) != 0);
    }

    synchronized void onVoteSynced(RaftStorageMetadata metadata) throws IOException {
        if (isNews(metadata)) {
            term = metadata.getTerm();
            vote = voteOf(metadata);
            write();
        }
    }

    /** Whether Ratis's file still has the last term and vote. */
    synchronized boolean agreesWith(RaftStorageMetadata metadata) {
        return isNews(metadata) || (metadata.getTerm() == term && voteOf(metadata) == vote);
    }

    public void sync() throws IOException {
        synchronized (this) {
            if (!unsynced) {
                return;
            }
            unsynced = false;
        }
        file.getFD().sync();
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private void write() throws IOException {
        bytes.clear().putLong(logIndex).putLong(commitIndex).putLong(term).putInt(vote);
        bytes.putInt(checksum(bytes));
        file.seek(0);
        file.write(bytes.array());
        unsynced = true;
    }

    /** 0 if there is none. */
    private static int voteOf(RaftStorageMetadata metadata) {
        String candidate = metadata.getVotedFor().toString();
        return candidate.isEmpty() ? 0 : 2 * candidate.hashCode() + 1;
    }

    private static int checksum(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.slice(0, CHECKED_BYTES));
        return (int) crc.getValue();
    }
}
