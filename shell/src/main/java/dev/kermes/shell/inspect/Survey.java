package dev.kermes.shell.inspect;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.Commands;
import dev.kermes.shell.client.Connection;
import dev.kermes.shell.io.Interrupt;
import dev.kermes.shell.io.Output;
import dev.kermes.shell.options.Arguments;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A pass over the keys that reports its finds as it goes, and sums up at the end or after Ctrl-C. */
public abstract class Survey {
    private static final int STEPS_PER_PAUSE = 100;
    private static final int COMMANDS_PER_BATCH = 200;

    final Output out;
    private final Connection connection;
    private long total;
    private long sampled;

    Survey(Connection connection, Output out) {
        this.connection = connection;
        this.out = out;
    }

    abstract void examine(List<Reply> keys) throws IOException;

    abstract void summarize(long keys);

    public final void run(Arguments arguments) throws IOException {
        KeyScan scan = new KeyScan(connection, arguments, STEPS_PER_PAUSE);
        total = connection.require(Commands.of("DBSIZE")).integer();
        connection.call(Commands.of("READONLY")); // A cluster's replica needs it; other servers refuse it.
        out.line("\n# Scanning the keyspace. To spare a busy server, -i 0.1 rests 0.1 seconds every " + STEPS_PER_PAUSE
                + " SCANs.\n");
        Interrupt interrupt = new Interrupt();
        while (scan.hasMore() && !interrupt.happened()) {
            List<Reply> keys = scan.next();
            for (int at = 0; at < keys.size(); at += COMMANDS_PER_BATCH) {
                examine(keys.subList(at, Math.min(keys.size(), at + COMMANDS_PER_BATCH)));
            }
            sampled += keys.size();
            out.flush();
        }
        out.line("\n-------- summary -------\n");
        (scan.hasMore() ? progress() : out).line("Sampled " + sampled + " keys in the keyspace!");
        summarize(sampled);
    }

    /** Begins a line with how far the pass has come. */
    final Output progress() {
        return out.write("[" + percent(Math.min(1, ratio(sampled, total))) + "] ");
    }

    /** Runs commands in one round trip. */
    final List<Reply> callAll(List<Request> commands) throws IOException {
        commands.forEach(connection::send);
        connection.flush();
        List<Reply> replies = new ArrayList<>();
        for (Request command : commands) {
            Reply reply = connection.read();
            // A key can change its type between two questions about it.
            if (reply.isError() && !reply.isError("WRONGTYPE")) {
                throw new IOException(Commands.failed(command, reply));
            }
            replies.add(reply);
        }
        return replies;
    }

    static double ratio(long part, long whole) {
        return whole <= 0 ? 0 : (double) part / (double) whole;
    }

    static String decimal(double number) {
        return String.format(Locale.ROOT, "%.2f", number);
    }

    static String percent(double ratio) {
        return String.format(Locale.ROOT, "%05.2f%%", 100 * ratio);
    }
}
