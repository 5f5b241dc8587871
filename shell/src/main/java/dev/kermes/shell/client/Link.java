package dev.kermes.shell.client;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** A connection on which replies mingle with messages. It hands the messages to a listener. */
final class Link {
    private final Connection connection;
    private final Listener listener;
    private Subscriptions subscriptions = new Subscriptions();
    private @Nullable Inbox inbox;

    Link(Connection connection, Listener listener) {
        this.connection = connection;
        this.listener = listener;
    }

    Connection connection() {
        return connection;
    }

    Subscriptions subscriptions() {
        return subscriptions;
    }

    void onAccepted(Kind kind) {
        if (kind == Kind.RESET) {
            subscriptions = new Subscriptions();
        } else if (kind == Kind.MONITOR) {
            subscriptions.startMonitoring();
        }
    }

    void readInBackground(Semaphore bell) {
        inbox = new Inbox(connection, bell);
    }

    /** Runs a command, and returns its reply, or null if it was answered with confirmations. */
    @Nullable
    Reply call(Request command, Kind kind) throws IOException {
        if (kind != Kind.SUBSCRIPTION) {
            return call(command);
        }
        connection.sendNow(command);
        for (int awaited = subscriptions.confirmations(command); awaited > 0; ) {
            Reply reply = next();
            if (!deliver(reply, true)) {
                return reply;
            }
            if (reply.item(0).text().is(Commands.word(command, 0))) {
                awaited--;
            }
        }
        return null;
    }

    Reply call(Request command) throws IOException {
        connection.sendNow(command);
        return nextReply();
    }

    Reply nextReply() throws IOException {
        Reply reply = next();
        while (deliver(reply, false)) {
            reply = next();
        }
        return reply;
    }

    /** Waits for one thing that no command asked for. */
    void deliverNext() throws IOException {
        Reply reply = next();
        if (!deliver(reply, false)) {
            listener.onMessage(reply);
        }
    }

    /** Delivers what was read in the background, but not for ever if more keeps coming. */
    void deliverWaiting() throws IOException {
        for (int left = Inbox.CAPACITY; left > 0 && inbox != null && !inbox.isEmpty(); left--) {
            deliverNext();
        }
    }

    void close() {
        connection.close();
        if (inbox != null) {
            inbox.close();
        }
    }

    private boolean deliver(Reply reply, boolean confirming) {
        if (subscriptions.accept(reply, confirming)) {
            listener.onMessage(reply);
        } else if (reply.type() == Reply.Type.PUSH) {
            listener.onPush(reply);
        } else {
            return false;
        }
        return true;
    }

    private Reply next() throws IOException {
        if (inbox != null) {
            if (inbox.isEmpty()) {
                listener.onPause();
            }
            return inbox.take();
        }
        Reply reply = connection.poll();
        if (reply != null) {
            return reply;
        }
        listener.onPause();
        return connection.read();
    }
}
