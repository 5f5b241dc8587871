package dev.kermes.shell.inspect;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.InputLine;
import dev.kermes.shell.client.RedirectReply;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.ServerConnection;
import dev.kermes.shell.cluster.PrimaryNode;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Threads;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.ShellOption;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A walk over the keys that the options ask for, on one server after another. */
final class KeyScan implements AutoCloseable {
    private final ServerScope scope;
    private final Deque<PrimaryNode> waiting;
    private final String pattern;
    private final String count;
    private final long pauseNs;
    private final int stepsPerPause;
    private PrimaryNode server;
    private ServerConnection connection;
    private String cursor = "0";
    private long steps;

    KeyScan(ServerScope scope, CliArguments arguments, int stepsPerPause) throws IOException {
        String glob = arguments.last(ShellOption.PATTERN, ShellOption.QUOTED_PATTERN) == ShellOption.QUOTED_PATTERN
                ? InputLine.unquote(arguments.text(ShellOption.QUOTED_PATTERN, ""))
                : arguments.text(ShellOption.PATTERN, "*");
        if (glob == null) {
            throw new Failure("--quoted-pattern must be one word, with its quotes closed.");
        }
        this.pattern = glob;
        this.count = Long.toString(arguments.integer(ShellOption.COUNT, 100, 1, Integer.MAX_VALUE));
        this.pauseNs = arguments.durationNs(ShellOption.INTERVAL, 0);
        this.stepsPerPause = stepsPerPause;
        this.scope = scope;
        this.waiting = new ArrayDeque<>(scope.servers());
        this.server = waiting.remove();
        this.connection = server.target().open();
    }

    boolean hasMore() {
        return steps == 0 || !cursor.equals("0") || !waiting.isEmpty();
    }

    List<Reply> next() throws IOException {
        if (steps > 0 && steps % stepsPerPause == 0) {
            Threads.sleep(pauseNs);
        }
        if (steps++ > 0 && cursor.equals("0")) {
            connection.close();
            server = waiting.remove();
            connection = server.target().open();
        }
        Reply step = callAll(List.of(Requests.of("SCAN", cursor, "MATCH", pattern, "COUNT", count)))
                .get(0);
        if (step.items().size() != 2) {
            throw new Failure("The reply to SCAN is not a cursor and a list of keys.");
        }
        cursor = step.item(0).string();
        return step.item(1).items();
    }

    /** Lets a cluster's replica answer questions about keys. Other servers refuse it. */
    void allowReplica() throws IOException {
        connection.call(Requests.of("READONLY"));
    }

    /** Runs commands in one round trip, where the last keys came from. An error means that a key has changed or left. */
    List<Reply> callAll(List<Request> commands) throws IOException {
        boolean asks = !server.importing().isEmpty();
        List<Reply> replies = new ArrayList<>();
        try {
            for (Request command : commands) {
                if (asks) {
                    connection.send(Requests.of("ASKING"));
                }
                connection.send(command);
            }
            connection.flush();
            for (Request command : commands) {
                if (asks) {
                    connection.read();
                }
                replies.add(accepted(command, connection.read()));
            }
        } catch (IOException e) {
            throw scope.blame(server, e);
        }
        return replies;
    }

    /** After the last keys: fails if some may have been missed. */
    void finish() throws IOException {
        if (scope.cluster() != null) {
            scope.cluster().requireUnchanged();
        }
    }

    @Override
    public void close() {
        connection.close();
    }

    private Reply accepted(Request command, Reply reply) throws IOException {
        boolean left = scope.cluster() != null && RedirectReply.is(reply);
        if (reply.isError() && !reply.isError("WRONGTYPE") && !left) {
            throw new IOException(Requests.failed(command, reply));
        }
        return reply;
    }
}
