package dev.kermes.shell.inspect;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.client.Commands;
import dev.kermes.shell.client.Connection;
import dev.kermes.shell.cluster.Primary;
import dev.kermes.shell.format.Records;
import dev.kermes.shell.format.Table;
import dev.kermes.shell.io.Interrupt;
import dev.kermes.shell.io.Output;
import dev.kermes.shell.options.Arguments;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A pass over the keys that reports its finds as it goes, and sums up at the end or after Ctrl-C. */
public abstract class Survey {
    private static final int STEPS_PER_PAUSE = 100;
    private static final int COMMANDS_PER_BATCH = 200;

    /** For the lines that people read. It leads nowhere if JSON or CSV was asked for. */
    final Output out;

    private final Arguments arguments;
    private final @Nullable Records records;
    private long total;
    private long sampled;

    Survey(Arguments arguments, Output out) {
        this.arguments = arguments;
        this.records = Records.asked(arguments, out);
        this.out = records == null ? out : Output.discarding();
    }

    abstract void examine(List<Reply> keys, KeyScan scan) throws IOException;

    abstract void summarize(long keys);

    /** The summary for a parser. */
    abstract Table findings();

    public final void run(Scope scope) throws IOException {
        for (Primary server : scope.servers()) {
            try (Connection connection = server.target().open()) {
                total += connection.require(Commands.of("DBSIZE")).integer();
            }
        }
        boolean complete = walk(scope);
        if (records != null) {
            Table findings = findings();
            records.print(new Table("sampled", "complete", "findings").add(sampled, complete, findings), findings);
        } else {
            out.line("\n-------- summary -------\n");
            (complete ? out : progress()).line("Sampled " + sampled + " keys in the keyspace!");
            summarize(sampled);
        }
    }

    /** Returns whether it came to the end. */
    private boolean walk(Scope scope) throws IOException {
        try (KeyScan scan = new KeyScan(scope, arguments, STEPS_PER_PAUSE)) {
            scan.allowReplica();
            out.line("\n# Scanning the keyspace. To spare a busy server, -i 0.1 rests 0.1 seconds every "
                    + STEPS_PER_PAUSE + " SCANs.\n");
            for (Interrupt interrupt = new Interrupt(); scan.hasMore(); out.flush()) {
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
    final Output progress() {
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
