package dev.kermes.server.replication;

import dev.kermes.protocol.Slice;
import dev.kermes.server.command.Info;
import dev.kermes.server.log.Log;
import dev.kermes.server.net.PeerConnection;
import dev.kermes.server.persistence.IncomingSnapshot;
import java.io.IOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Receives a full copy, which comes after its length, or between two equal marks if the primary does not know that. */
final class FullSyncDownload {
    private static final String MARKED = "$EOF:";
    private static final int MARK_BYTES = 40;
    private static final long UNKNOWN = -1;

    final IncomingSnapshot copy;
    final ReplicaHandshake.Answer point;
    private final PeerConnection connection;
    private final Log log;
    private long length = UNKNOWN;
    private @Nullable Slice mark;
    private boolean complete;

    FullSyncDownload(PeerConnection connection, IncomingSnapshot copy, ReplicaHandshake.Answer point, Log log) {
        this.connection = connection;
        this.copy = copy;
        this.point = point;
        this.log = log;
    }

    boolean isComplete() {
        return complete;
    }

    /** Reads what comes before the copy. Returns whether that is in. */
    boolean hasBegun() throws IOException {
        if (length != UNKNOWN || mark != null) {
            return true;
        }
        String header = ReplicaHandshake.readAnswer(connection);
        if (header == null) {
            return false;
        }
        if (header.startsWith(MARKED) && header.length() == MARKED.length() + MARK_BYTES) {
            mark = Slice.of(header.substring(MARKED.length()));
        } else if (header.matches("\\$\\d{1,18}")) {
            length = Long.parseLong(header.substring(1));
        } else {
            throw new IOException("MASTER aborted replication with an error: " + header);
        }
        log.notice("MASTER <-> REPLICA sync: receiving "
                + (mark == null ? length + " bytes from master" : "streamed RDB from master with EOF")
                + (copy.isOnDisk() ? " to disk" : " to memory"));
        return true;
    }

    /** Keeps what has arrived. A primary sends nothing after the last mark until the replica has acknowledged it. */
    void receive() throws IOException {
        Slice input = connection.input();
        int count = (int) (mark == null ? Math.min(input.length(), length - copy.size()) : input.length() - MARK_BYTES);
        if (count >= 0) {
            copy.add(input.part(0, count));
            complete = mark == null ? copy.size() == length : mark.equals(input.part(count, input.length()));
            connection.consume(complete && mark != null ? input.length() : count);
        }
    }

    void describe(Info.Fields fields) {
        long total = mark != null ? 0 : length;
        fields.put("master_sync_total_bytes", total);
        fields.put("master_sync_read_bytes", copy.size());
        fields.put("master_sync_left_bytes", total - copy.size());
        fields.put("master_sync_perc", String.format(Locale.ROOT, "%.2f", total > 0 ? 100.0 * copy.size() / total : 0));
        fields.put("master_sync_last_io_seconds_ago", connection.silentMs() / 1000);
    }
}
