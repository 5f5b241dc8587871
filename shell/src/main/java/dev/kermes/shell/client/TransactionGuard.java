package dev.kermes.shell.client;

import dev.kermes.protocol.resp.Request;
import org.jspecify.annotations.Nullable;

/** The transaction that the user is in. When the server does not have it, its commands are held back. */
final class TransactionGuard {
    private volatile boolean open;
    private @Nullable String broken;
    private @Nullable Request queuedSelect;
    private boolean used;
    private boolean watching;

    /** Why the next transaction would lack the WATCH that was asked for. */
    private @Nullable String watchLost;

    boolean isOpen() {
        return open;
    }

    boolean isBroken() {
        return broken != null;
    }

    /** Whether the connection holds something that another would lack. */
    boolean isTiedToConnection() {
        return open || watching;
    }

    /** Whether it is open and has had no command, so that it could as well begin on another connection. */
    boolean isFresh() {
        return open && !used && !watching;
    }

    /** A command was queued, or was refused and has spoilt it. */
    void onAnswered() {
        used = open;
    }

    void check(CommandKind kind) throws NotSentException {
        if (kind == CommandKind.MULTI && watchLost != null) {
            onBroken(watchLost);
        }
        String reason = broken;
        if (reason != null && (kind == CommandKind.EXEC || kind == CommandKind.DISCARD)) {
            end();
            throw new NotSentException(reason + " None of its commands ran.");
        }
        if (reason != null && kind != CommandKind.RESET) {
            throw new NotSentException(reason + " DISCARD ends it.");
        }
        if (open && !kind.fitsTransaction()) {
            throw new NotSentException("logging in, subscribing and monitoring cannot be part of a transaction.");
        }
    }

    /** Follows a command that the server did not refuse, other than EXEC. Returns whether it was only queued. */
    boolean onAccepted(Request command, CommandKind kind) {
        if (kind == CommandKind.DISCARD || kind == CommandKind.RESET) {
            end();
        } else if (open) {
            queuedSelect = kind == CommandKind.SELECT ? command.copy() : queuedSelect;
            return true;
        } else if (kind == CommandKind.MULTI) {
            open = true;
        } else if (kind == CommandKind.WATCH || kind == CommandKind.UNWATCH) {
            watching = kind == CommandKind.WATCH;
            watchLost = watching ? watchLost : null;
        }
        return false;
    }

    void onBroken(String reason) {
        open = true;
        broken = broken == null ? reason : broken;
    }

    void onWatchLost(String reason) {
        watchLost = reason;
    }

    void onDisconnect() {
        if (watching) {
            onWatchLost("the transaction's WATCH was lost with its connection.");
        }
        watching = false;
        if (open) {
            onBroken("the transaction was lost with its connection.");
        }
    }

    /** Returns the transaction's last SELECT, if it had one. */
    @Nullable
    Request end() {
        Request select = queuedSelect;
        queuedSelect = null;
        open = false;
        used = false;
        broken = null;
        watching = false;
        watchLost = null;
        return select;
    }
}
