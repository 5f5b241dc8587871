package dev.kermes.server.net;

import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The bytes at the end of clients' queues that wait at a {@link ReplyGate}. Those clients go on running commands. */
final class HeldReplies {
    private record Run(long ticket, long bytes) {}

    private final ReplyGate gate;
    private final Map<Connection, ArrayDeque<Run>> runs = new LinkedHashMap<>();
    private long released;

    HeldReplies(ReplyGate gate) {
        this.gate = gate;
    }

    /** Gives a ticket to what has been written to these clients since they were last answered. */
    void hold(List<Connection> connections, @Nullable Connection running) {
        hold(connections, running, gate.ticket());
    }

    /**
     * Call it before a turn's replies leave. While one client's slow script is {@code running}, the others have only been
     * refused or have stopped it, which says nothing of the data.
     */
    void endTurn(List<Connection> awake, @Nullable Connection running) {
        release();
        hold(awake, running, running == null ? gate.ticket() : released);
    }

    /** Closes the connections whose bytes will never be released. */
    void dropUnreleased(List<Connection> awake) {
        endTurn(awake, null);
        runs.keySet().forEach(Connection::drop);
        runs.clear();
    }

    private void release() {
        if (gate.released() == released) {
            return;
        }
        released = gate.released();
        runs.entrySet().removeIf(held -> {
            ArrayDeque<Run> queue = held.getValue();
            while (!queue.isEmpty() && queue.getFirst().ticket <= released) {
                held.getKey().heldBytes -= queue.removeFirst().bytes;
                held.getKey().wake();
            }
            return queue.isEmpty();
        });
    }

    private void hold(List<Connection> connections, @Nullable Connection running, long ticket) {
        for (int i = 0; i < connections.size(); i++) {
            if (connections.get(i) != running) {
                hold(connections.get(i), ticket);
            }
        }
    }

    private void hold(Connection connection, long ticket) {
        long bytes = connection.session.output().queue().size() - connection.ticketedBytes;
        connection.ticketedBytes += bytes;
        if (bytes > 0 && (ticket > released || connection.heldBytes > 0)) {
            runs.computeIfAbsent(connection, absent -> new ArrayDeque<>(4)).addLast(new Run(ticket, bytes));
            connection.heldBytes += bytes;
        }
    }
}
