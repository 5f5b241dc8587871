package dev.kermes.server.sentinel;

import dev.kermes.protocol.resp.Reply;

/** The connection for commands to one process, and what its answers to PING show. All groups share that to a sentinel. */
final class CommandLink {
    final InstanceLink connection;
    private final TiltClock clock;

    /** When it last answered a PING at all, and when as a working process does. */
    long answeredMs;

    long wellMs;

    /** Whether its last answer was that a script keeps it busy. */
    boolean isBusy;

    /** Whether that was PONG, as it is not while it loads. */
    boolean saidPong;

    private long pingedMs = TiltClock.NEVER;

    /** Since when a good answer is owed. */
    private long owedMs;

    private int users;
    private String lastComplaint = "";

    CommandLink(Sentinel sentinel) {
        connection = new InstanceLink(sentinel, null);
        clock = sentinel.clock;
        answeredMs = wellMs = owedMs = clock.nowMs();
    }

    void maintain(Instance user) {
        connection.maintain(user, Math.max(user.group.downAfterMs / 2, 2 * user.pingPeriodMs()), () -> {
            user.greet(connection, "cmd");
            ping(user);
            user.onConnected();
        });
        if (!connection.isOpen()) {
            owe();
        } else if (clock.since(pingedMs) >= user.pingPeriodMs() && connection.hasRoom()) {
            ping(user);
        }
    }

    long silenceMs() {
        return owedMs == TiltClock.NEVER ? 0 : clock.since(owedMs);
    }

    /** Whether this differs from the last complaint about the process, and so is worth a line in the log. */
    boolean isNews(String complaint) {
        boolean news = !complaint.equals(lastComplaint);
        lastComplaint = complaint;
        return news;
    }

    int users() {
        return users;
    }

    CommandLink retain() {
        users++;
        return this;
    }

    void release() {
        if (--users == 0) {
            connection.close();
        }
    }

    private void ping(Instance user) {
        pingedMs = clock.nowMs();
        owe();
        connection.send(user.command("PING"), reply -> {
            answeredMs = clock.nowMs();
            isBusy = reply.isError("BUSY");
            saidPong = reply.type() == Reply.Type.STATUS && reply.string().equals("PONG");
            if (saidPong || reply.isError("LOADING") || reply.isError("MASTERDOWN")) {
                wellMs = answeredMs;
                owedMs = TiltClock.NEVER;
            } else if (reply.isError("NO")) {
                user.complainOf("PING", reply);
            }
        });
    }

    private void owe() {
        if (owedMs == TiltClock.NEVER) {
            owedMs = clock.nowMs();
        }
    }
}
