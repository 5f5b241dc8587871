package dev.kermes.shell.cluster;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.ReplyTimeout;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.ServerConnection;
import dev.kermes.shell.io.Failure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A connection to one server, on which nothing is awaited for ever. Whatever goes wrong names the server. */
class AdminConnection {
    /** Few enough that the commands fit the sockets' buffers while their replies wait. */
    private static final int COMMANDS_PER_BATCH = 1000;

    private final HostPort address;
    private final ServerConnection connection;
    private long limitMs;

    /** Connects and logs in. A server that is frozen still accepts connections, so it is asked something at once. */
    AdminConnection(HostPort address, NodeConnector access, @Nullable Request login) {
        this.address = address;
        try {
            connection = access.connect(address);
        } catch (IOException e) {
            throw new Failure(Failure.reason(e));
        }
        limitMs = access.contactMs();
        Request first = login == null ? Requests.of("PING") : login;
        Reply reply = call(first);
        if (login != null || reply.isError("NOAUTH")) {
            accepted(first, reply);
        }
        limitMs = access.waitLimitMs();
    }

    static Request command(Object... words) {
        return Requests.of(Arrays.stream(words).map(Object::toString).toList());
    }

    final HostPort address() {
        return address;
    }

    final ServerConnection connection() {
        return connection;
    }

    final Reply call(Object... words) {
        return call(command(words));
    }

    final Reply call(Request command) {
        send(command);
        return receive(command);
    }

    /** As {@link #call}, for a caller that cannot go on after an error reply. */
    final Reply require(Object... words) {
        return require(command(words));
    }

    final Reply require(Request command) {
        return accepted(command, call(command));
    }

    /** Runs commands in few round trips, and fails if one does. */
    final List<Reply> requireAll(List<Request> commands) {
        List<Reply> replies = new ArrayList<>();
        for (int at = 0; at < commands.size(); at += COMMANDS_PER_BATCH) {
            List<Request> batch = commands.subList(at, Math.min(commands.size(), at + COMMANDS_PER_BATCH));
            batch.forEach(this::send);
            batch.forEach(command -> replies.add(receive(command)));
        }
        for (int i = 0; i < replies.size(); i++) {
            accepted(commands.get(i), replies.get(i));
        }
        return replies;
    }

    /** Queues a command, which leaves at the next {@link #flush} or {@link #receive}. */
    final void send(Request command) {
        connection.send(command);
    }

    final void flush() {
        try {
            connection.flush();
        } catch (IOException e) {
            throw new Failure("Lost " + address, e);
        }
    }

    /** The reply to the oldest command that has had none. */
    final Reply receive(Request command) {
        ReplyTimeout deadline = new ReplyTimeout(connection, limitMs);
        try {
            connection.flush();
            return connection.read();
        } catch (IOException e) {
            throw deadline.hasPassed()
                    ? new Failure(
                            address + " did not answer " + name(command) + " within " + NodeConnector.seconds(limitMs))
                    : new Failure("Lost " + address + " during " + name(command), e);
        } finally {
            deadline.cancel();
        }
    }

    final Reply accepted(Request command, Reply reply) {
        if (reply.isError()) {
            throw new Failure(address + " refused " + name(command) + ": " + reply.string());
        }
        return reply;
    }

    @Override
    public final String toString() {
        return address.toString();
    }

    /** Without the arguments, which could be a password. */
    private static String name(Request command) {
        String name = Requests.word(command, 0);
        return name.equals("CLUSTER") ? name + " " + Requests.word(command, 1) : name;
    }
}
