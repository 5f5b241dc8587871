package dev.kermes.shell.inspect;

import dev.kermes.shell.format.RecordTable;
import dev.kermes.shell.format.RecordWriter;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.io.Threads;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.ShellOption;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** --stat: a line of the server's figures at each interval, for ever. It outlasts restarts of the server. */
public final class Stat {
    private static final String HEADING = """
            ------- data ------ --------------------- load -------------------- - child -
            keys       mem      clients blocked requests            connections""";
    private static final int ROWS_PER_HEADING = 20;

    private final CliArguments arguments;
    private final Stdio stdio;
    private final @Nullable RecordWriter records;
    private long rows;
    private long lastRequests = Long.MAX_VALUE;

    public Stat(CliArguments arguments, Stdio stdio) {
        this.arguments = arguments;
        this.stdio = stdio;
        this.records = RecordWriter.asked(arguments, stdio.out());
    }

    public void run(ServerScope scope) throws IOException {
        long intervalNs = arguments.durationNs(ShellOption.INTERVAL, Threads.SECOND_NS);
        InfoCounters figures = new InfoCounters(scope, arguments);
        while (true) {
            try {
                print(figures.read());
                rows++;
                Threads.sleep(intervalNs);
            } catch (IOException e) {
                if (rows == 0) {
                    throw e;
                }
                stdio.warn(Failure.reason(e));
                Threads.sleep(Threads.SECOND_NS);
            }
        }
    }

    private void print(Map<String, Long> fields) {
        long keys = fields.getOrDefault("keys", 0L);
        long memory = fields.getOrDefault("used_memory", 0L);
        long clients = fields.getOrDefault("connected_clients", 0L);
        long blocked = fields.getOrDefault("blocked_clients", 0L);
        long requests = fields.getOrDefault("total_commands_processed", 0L);
        long added = Math.max(0, requests - lastRequests);
        long connections = fields.getOrDefault("total_connections_received", 0L);
        lastRequests = requests;
        if (records != null) {
            records.print(new RecordTable(
                            "keys", "memory", "clients", "blocked", "requests", "new_requests", "connections", "child")
                    .add(keys, memory, clients, blocked, requests, added, connections, activity(fields)));
            return;
        }
        if (rows % ROWS_PER_HEADING == 0) {
            stdio.out().line(HEADING);
        }
        stdio.out()
                .line(String.format(
                        Locale.ROOT,
                        "%-10d %-8s %-7d %-7d %-19s %-11d %s",
                        keys,
                        size(memory),
                        clients,
                        blocked,
                        requests + " (+" + added + ")",
                        connections,
                        activity(fields)));
    }

    private static String activity(Map<String, Long> fields) {
        if (fields.getOrDefault("loading", 0L) > 0) {
            return "LOAD";
        }
        boolean saving = fields.getOrDefault("rdb_bgsave_in_progress", 0L) > 0;
        boolean rewriting = fields.getOrDefault("aof_rewrite_in_progress", 0L) > 0;
        return (saving ? "SAVE" : "") + (saving && rewriting ? "+" : "") + (rewriting ? "AOF" : "");
    }

    private static String size(long bytes) {
        int power = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1)) / 10;
        return power == 0
                ? bytes + "B"
                : KeyAnalysis.decimal(KeyAnalysis.ratio(bytes, 1L << (10 * power))) + "KMGTPE".charAt(power - 1);
    }
}
