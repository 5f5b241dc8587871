package dev.kermes.server.dispatch;

import dev.kermes.server.session.Waiter;

/**
 * The reply to a command that waits for something other than a key, as WAIT, SHUTDOWN and FLUSHALL SYNC do. Meanwhile
 * its client runs nothing else. {@link Blocking#defer} makes one.
 */
public final class PendingReply {
    private final Blocking blocking;
    private final Waiter waiter;

    PendingReply(Blocking blocking, Waiter waiter) {
        this.blocking = blocking;
        this.waiter = waiter;
    }

    /** False once it has been given, its time is up, or its client has gone or was unblocked. */
    public boolean isPending() {
        return waiter.equals(waiter.session.waiter);
    }

    /** Gives the reply that it was made with, if it is still pending. */
    public void complete() {
        if (isPending()) {
            blocking.release(waiter, null);
        }
    }

    /** Gives an error instead. */
    public void fail(String error) {
        if (isPending()) {
            blocking.release(waiter, error);
        }
    }
}
