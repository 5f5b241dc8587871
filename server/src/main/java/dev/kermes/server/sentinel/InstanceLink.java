package dev.kermes.server.sentinel;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.server.log.Log.Level;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection that is made again whenever it breaks, and that pairs replies with their commands. */
final class InstanceLink {
    /** An instance that is so far behind gets no more routine commands. */
    private static final int MAX_PENDING = 100;

    private final Sentinel sentinel;
    private final TiltClock clock;
    private final @Nullable Consumer<Reply> onMessage;
    private final Queue<Consumer<Reply>> pending = new ArrayDeque<>();
    private @Nullable Attempt attempt;
    private long dialedMs = TiltClock.NEVER;
    private long heardMs = TiltClock.NEVER;

    /** {@code onMessage} takes what comes unasked. Without it, such a thing ends the connection. */
    InstanceLink(Sentinel sentinel, @Nullable Consumer<Reply> onMessage) {
        this.sentinel = sentinel;
        this.onMessage = onMessage;
        clock = sentinel.clock;
    }

    /** Connects if it is time to, gives up on a silent connection, and runs {@code greet} on a new one. */
    void maintain(Instance to, long patienceMs, Runnable greet) {
        String ip = sentinel.names.ipOf(to.address);
        if (attempt != null) {
            // A connection can die without a word, as when a firewall forgets it.
            if (clock.hasPassed(Period.MIN_LINK_RECONNECT_PERIOD, dialedMs) && clock.since(heardMs) > patienceMs) {
                close();
            }
        } else if (clock.since(dialedMs) >= to.pingPeriodMs() / 2 && to.address.port() != 0) {
            sentinel.names.refresh(to.address);
            if (ip != null) {
                dialedMs = clock.nowMs();
                attempt = new Attempt(to, ip, greet);
            }
        }
    }

    boolean isOpen() {
        return attempt != null && !attempt.localIp.isEmpty();
    }

    boolean hasRoom() {
        return isOpen() && pending.size() < MAX_PENDING;
    }

    int pendingCount() {
        return pending.size();
    }

    String localIp() {
        return attempt == null ? "" : attempt.localIp;
    }

    /** Does nothing unless it is open. If the connection breaks, {@code onReply} is never called. */
    void send(List<String> words, Consumer<Reply> onReply) {
        if (attempt != null && isOpen()) {
            pending.add(onReply);
            attempt.socket.send(words);
        }
    }

    void close() {
        if (attempt != null) {
            attempt.socket.close();
            attempt = null;
            pending.clear();
        }
    }

    /** One connection. Once another has taken its place, it is not listened to. */
    private final class Attempt implements SentinelEnvironment.Listener {
        final Instance to;
        final Runnable greet;
        final SentinelEnvironment.Socket socket;
        String localIp = "";

        Attempt(Instance to, String ip, Runnable greet) {
            this.to = to;
            this.greet = greet;
            socket = sentinel.environment.connect(ip, to.address.port(), this);
        }

        @Override
        public String host() {
            return to.address.host();
        }

        @Override
        public List<String> origins() {
            return to.origins();
        }

        @Override
        public void onUntrusted(String reason) {
            if (isCurrent()) {
                to.complainOfCertificate(reason);
            }
        }

        @Override
        public void onOpen(String localIp) {
            if (isCurrent()) {
                this.localIp = localIp;
                greet.run();
            }
        }

        @Override
        public void onReply(Reply reply) {
            if (isCurrent()) {
                heardMs = clock.nowMs();
                Consumer<Reply> taker = pending.isEmpty() ? onMessage : pending.remove();
                if (taker == null) {
                    onClose("a reply to no command");
                } else {
                    taker.accept(reply);
                }
            }
        }

        @Override
        public void onClose(String reason) {
            if (isCurrent()) {
                close();
                to.event(
                        Level.DEBUG,
                        onMessage == null ? "-cmd-link-reconnection" : "-pubsub-link-reconnection",
                        "#" + reason);
            }
        }

        private boolean isCurrent() {
            clock.read();
            return equals(attempt);
        }
    }
}
