package dev.kermes.server.net;

import dev.kermes.server.session.Session;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Predicate;

/** For tests: holds back a server's replies, by putting a {@link DelayedSocket} under each client. */
final class ReplyDelay {
    private final ScheduledExecutorService loop;
    private final Predicate<Session> isAffected;
    private long delayNs;

    ReplyDelay(ScheduledExecutorService loop, Predicate<Session> isAffected) {
        this.loop = loop;
        this.isAffected = isAffected;
    }

    /** It holds for the replies that wait already too. */
    void set(long delayNs, Connections connections) {
        this.delayNs = delayNs;
        connections.forEachNowAndLater(this::applyTo);
    }

    private void applyTo(Connection connection) {
        if (connection.socket instanceof DelayedSocket delayed) {
            delayed.release();
        } else {
            connection.socket = new DelayedSocket(
                    connection.socket,
                    loop,
                    () -> delayNs,
                    () -> isAffected.test(connection.session),
                    connection::wake);
        }
    }
}
