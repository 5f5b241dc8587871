package dev.kermes.server.replication;

import dev.kermes.server.admin.ProcessInfo;
import dev.kermes.server.command.Info;
import org.jspecify.annotations.Nullable;

/**
 * Which stream of writes the data is the result of, and how far. The same id and offset always mean the same data. After
 * a promotion the stream has a new id, and answers to the old one too, up to where the two part.
 */
final class ReplicationHistory {
    final Backlog backlog;

    private String id = ProcessInfo.newId();
    private @Nullable String formerId;
    private long formerEnd;
    private boolean recording;

    ReplicationHistory(Backlog backlog) {
        this.backlog = backlog;
    }

    String id() {
        return id;
    }

    /** The count of the stream's bytes so far. PSYNC asks for one more. */
    long offset() {
        return backlog.end();
    }

    /** False while writes go uncounted, as until the first replica comes. The id then stands for nothing. */
    boolean isRecording() {
        return recording;
    }

    /** Starts to record at this point of a stream, as after a full sync or a restart. */
    void adopt(String id, long offset) {
        this.id = id;
        formerId = null;
        backlog.reset(offset);
        recording = true;
    }

    /** Stops recording, under an id that nobody knows. */
    void forget() {
        rename();
        backlog.reset(offset());
        recording = false;
    }

    /** The stream goes on under another id: a new one at a promotion, or the one that +CONTINUE names. */
    void shift(String nextId) {
        formerId = id;
        formerEnd = offset();
        id = nextId;
    }

    /** No replica can go on from what it has so far. */
    void rename() {
        id = ProcessInfo.newId();
        formerId = null;
    }

    /** Why a replica at this point of a stream cannot go on from the backlog, or null if it can. */
    @Nullable
    String whyNotFrom(String askedId, long offset) {
        if (!askedId.equalsIgnoreCase(id)) {
            if (!askedId.equalsIgnoreCase(formerId)) {
                return "Replication ID mismatch";
            }
            if (offset > formerEnd) {
                return "it has writes from after this server's promotion";
            }
        }
        return recording && offset >= backlog.start() && offset <= offset() ? null : "lack of backlog";
    }

    void describe(Info.Fields fields, long backlogSize) {
        fields.put("master_replid", id);
        fields.put("master_replid2", formerId == null ? "0".repeat(id.length()) : formerId);
        fields.put("master_repl_offset", offset());
        fields.put("second_repl_offset", formerId == null ? -1 : formerEnd + 1);
        fields.put("repl_backlog_active", recording);
        fields.put("repl_backlog_size", backlogSize);
        fields.put("repl_backlog_first_byte_offset", recording ? backlog.start() + 1 : 0);
        fields.put("repl_backlog_histlen", backlog.size());
    }
}
