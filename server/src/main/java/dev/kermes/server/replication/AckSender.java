package dev.kermes.server.replication;

import dev.kermes.server.dispatch.Storage;
import dev.kermes.server.keyspace.Effects;
import dev.kermes.server.net.PeerConnection;

/** Tells the primary how far its stream has been applied, and how far that is in the AOF on disk. */
final class AckSender {
    private static final long NONE = -1;

    private final PeerConnection connection;
    private final ReplicationHistory history;
    private final Effects effects;
    private final Storage storage;

    /** An offset that is not durable yet, and the position that the effects had there. */
    private long awaitedOffset = NONE;

    private long awaitedPosition;
    private long durableOffset = NONE;

    /** The offset at which the primary last asked. Someone there may wait for it to be durable. */
    private long askedOffset = NONE;

    private boolean due = true;

    AckSender(ReplicaContext parts, PeerConnection connection) {
        this.connection = connection;
        history = parts.feed().history;
        effects = parts.keys().effects();
        storage = parts.storage();
    }

    void onAsked() {
        askedOffset = history.offset();
        due = true;
    }

    void onSecond() {
        due = true;
    }

    /** Call it after the log's flush. */
    void step() {
        long before = durableOffset;
        if (storage.isDurable(effects.position())) {
            durableOffset = history.offset();
        } else if (awaitedOffset > durableOffset && storage.isDurable(awaitedPosition)) {
            durableOffset = awaitedOffset;
        }
        if (awaitedOffset <= durableOffset) {
            awaitedOffset = history.offset();
            awaitedPosition = effects.position();
        }
        if (due || (before < askedOffset && durableOffset > before)) {
            due = false;
            if (durableOffset == NONE) {
                connection.sendCommand("REPLCONF", "ACK", history.offset());
            } else {
                connection.sendCommand("REPLCONF", "ACK", history.offset(), "FACK", durableOffset);
            }
        }
    }
}
