package dev.kermes.server.replication;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.aof.AofWriter;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.server.admin.ProcessInfo;
import dev.kermes.server.keyspace.Effects;
import dev.kermes.server.log.Log;
import java.util.List;

/**
 * Writes the replication stream: on a primary from its own effects, and on a replica from the primary's bytes as they
 * came, so that offsets mean the same all along a chain.
 */
final class ReplicationFeed implements Effects.Feed {
    private static final Slice MULTI = Slice.of("*1\r\n$5\r\nMULTI\r\n");
    private static final Slice EXEC = Slice.of("*1\r\n$4\r\nEXEC\r\n");

    private static final int LONGEST_FIRST = 64 << 10;

    final ReplicationHistory history;

    private final Backlog backlog;
    private final Effects effects;
    private final Runnable dropReplicas;
    private final Log log;

    /** A transaction's first command waits here, since it needs no MULTI if it stays alone. */
    private final ByteQueue first = new ByteQueue();

    private final Slice piece = new Slice();
    private int firstDatabase;
    private boolean multiWritten;
    private boolean relaying;
    private int database = Effects.NO_DATABASE;

    ReplicationFeed(ReplicationHistory history, Effects effects, Runnable dropReplicas, Log log) {
        this.log = log;
        this.history = history;
        this.effects = effects;
        this.dropReplicas = dropReplicas;
        backlog = history.backlog;
    }

    /** This server becomes a replica. It keeps its history, from which its new primary may be able to go on. */
    void follow() {
        relaying = true;
        // A transaction runs to its end. The history must count all its writes, or the primary might take it for its
        // own.
        if (!effects.inTransaction()) {
            connect();
        }
    }

    /** This server becomes a primary. Its replicas reconnect to learn the new id, and go on from the backlog. */
    void promote() {
        relaying = false;
        database = Effects.NO_DATABASE;
        continueAs(ProcessInfo.newId());
        connect();
    }

    /** The primary has accepted a partial resync, and calls the stream by this id. */
    void continueAs(String id) {
        if (!id.equals(history.id())) {
            history.shift(id);
            dropReplicas.run();
        }
    }

    /** The data is now that of this point of a stream, as after a full sync. */
    void adopt(String id, long offset) {
        dropReplicas.run();
        record(id, offset);
    }

    /** For the first replica. A backup that is under way needs no stream, and goes on. */
    void record(String id, long offset) {
        history.adopt(id, offset);
        database = Effects.NO_DATABASE;
        connect();
    }

    /** The data no longer follows from the stream, or nobody needs the stream. */
    void forget() {
        dropReplicas.run();
        history.forget();
        connect();
    }

    /** Takes the primary's bytes once they have been applied: whole commands, and whole transactions. */
    void relay(Slice bytes) {
        assert relaying && history.isRecording();
        backlog.add(bytes);
    }

    /** A new replica starts here, and knows of no SELECT so far. */
    void reselect() {
        database = Effects.NO_DATABASE;
    }

    @Override
    public long offset() {
        return history.offset();
    }

    /** The database that the stream has selected, if this server writes it. */
    int database() {
        return database;
    }

    /** Adds a command that is about the link, such as PING. A replica passes on only its primary's. */
    void announce(Slice command) {
        if (isWriting()) {
            append(Effects.NO_DATABASE, command);
        }
    }

    @Override
    public void append(int database, Slice command) {
        try {
            write(database, command);
        } catch (OutOfMemoryError e) {
            onGap();
        }
    }

    @Override
    public void append(int database, List<Slice> pieces) {
        try {
            beginCommand(database);
            pieces.forEach(backlog::add);
        } catch (OutOfMemoryError e) {
            onGap();
        }
    }

    private void write(int database, Slice command) {
        if (!multiWritten && effects.inTransaction() && first.isEmpty() && command.length() <= LONGEST_FIRST) {
            firstDatabase = database;
            first.add(command);
        } else {
            beginCommand(database);
            backlog.add(command);
        }
    }

    private void beginCommand(int database) {
        if (!multiWritten && effects.inTransaction()) {
            backlog.add(MULTI);
            multiWritten = true;
            writeFirst();
        }
        select(database);
    }

    @Override
    public void beginTransaction() {}

    @Override
    public void endTransaction() {
        try {
            writeFirst();
            if (multiWritten) {
                multiWritten = false;
                backlog.add(EXEC);
            }
        } catch (OutOfMemoryError e) {
            onGap();
        }
        if (relaying) {
            connect();
        }
    }

    /** The stream holds part of a command, so replicas have to start afresh. */
    @Override
    public void onGap() {
        first.truncate(0);
        multiWritten = false;
        forget();
        log.warning("Replicas need a full copy, since the Java heap (-Xmx) had no room for a write");
    }

    private void writeFirst() {
        for (; !first.isEmpty(); first.skip(piece.length())) {
            select(firstDatabase);
            backlog.add(first.peek(piece));
        }
    }

    private void select(int wanted) {
        if (wanted != database && wanted != Effects.NO_DATABASE) {
            database = wanted;
            backlog.add(AofWriter.select(wanted));
        }
    }

    private boolean isWriting() {
        return history.isRecording() && !relaying;
    }

    private void connect() {
        effects.setFeed(isWriting() ? this : null);
    }
}
