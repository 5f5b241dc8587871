package dev.kermes.shell.inspect;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.ServerConnection;
import dev.kermes.shell.cluster.PrimaryNode;
import dev.kermes.shell.format.RecordTable;
import dev.kermes.shell.format.RecordWriter;
import dev.kermes.shell.io.InterruptSignal;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.options.CliArguments;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A pass over the keys that reports its finds as it goes, and sums up at the end or after Ctrl-C. */
public abstract class KeyAnalysis {
    private static final int STEPS_PER_PAUSE = 100;
    private static final int COMMANDS_PER_BATCH = 200;

    /** For the lines that people read. It leads nowhere if JSON or CSV was asked for. */
    final OutputWriter out;

    private final CliArguments arguments;
    private final @Nullable RecordWriter records;
    private long total;
    private long sampled;

    KeyAnalysis(CliArguments arguments, OutputWriter out) {
        this.arguments = arguments;
        this.records = RecordWriter.asked(arguments, out);
        this.out = records == null ? out : OutputWriter.discarding();
    }

    abstract void examine(List<Reply> keys, KeyScan scan) throws IOException;

    abstract void summarize(long keys);

    /** The summary for a parser. */
    abstract RecordTable findings();

    public final void run(ServerScope scope) throws IOException {
        for (PrimaryNode server : scope.servers()) {
            try (ServerConnection connection = server.target().open()) {
                total += connection.require(Requests.of("DBSIZE")).integer();
            }
        }
        boolean complete = walk(scope);
        if (records != null) {
            RecordTable findings = findings();
            records.print(
                    new RecordTable("sampled", "complete", "findings").add(sampled, complete, findings), findings);
        } else {
            out.line("\n-------- summary -------\n");
            (complete ? out : progress()).line("Sampled " + sampled + " keys in the keyspace!");
            summarize(sampled);
        }
    }

    /** Returns whether it came to the end. */
    private boolean walk(ServerScope scope) throws IOException {
        try (KeyScan scan = new KeyScan(scope, arguments, STEPS_PER_PAUSE)) {
            scan.allowReplica();
            out.line("\n# Scanning the keyspace. To spare a busy server, -i 0.1 rests 0.1 seconds every "
                    + STEPS_PER_PAUSE + " SCANs.\n");
            for (InterruptSignal interrupt = new InterruptSignal(); scan.hasMore(); out.flush()) {
                if (interrupt.happened()) {
                    return false;
                }
                List<Reply> keys = scan.next();
                for (int at = 0; at < keys.size(); at += COMMANDS_PER_BATCH) {
                    examine(keys.subList(at, Math.min(keys.size(), at + COMMANDS_PER_BATCH)), scan);
                }
                sampled += keys.size();
            }
            scan.finish();
            return true;
        }
    }

    /** Begins a line with how far the pass has come. */
    final OutputWriter progress() {
        return out.write("[" + percent(Math.min(1, ratio(sampled, total))) + "] ");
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
