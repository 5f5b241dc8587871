package dev.kermes.shell.inspect;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.client.Commands;
import dev.kermes.shell.client.Connection;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.io.Threads;
import java.io.IOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** --stat: a line of the server's figures at each interval, for ever. It outlasts restarts of the server. */
public final class Stat {
    private static final String HEADING = """
            ------- data ------ --------------------- load -------------------- - child -
            keys       mem      clients blocked requests            connections""";
    private static final int ROWS_PER_HEADING = 20;

    private static final Pattern FIELD = Pattern.compile("^(\\w+):(keys=)?(\\d+)\\b", Pattern.MULTILINE);

    private final Stdio stdio;
    private long rows;
    private long lastRequests = Long.MAX_VALUE;

    public Stat(Stdio stdio) {
        this.stdio = stdio;
    }

    public int run(Target target, long intervalNs) throws IOException {
        while (true) {
            try (Connection connection = target.open()) {
                while (true) {
                    print(connection.call(Commands.of("INFO")));
                    Threads.sleep(intervalNs);
                }
            } catch (IOException e) {
                if (rows == 0) {
                    throw e;
                }
                stdio.warn(Failure.reason(e));
                Threads.sleep(Threads.SECOND_NS);
            }
        }
    }

    private void print(Reply info) throws IOException {
        if (info.isError()) {
            throw new IOException("INFO failed: " + info.string());
        }
        Map<String, Long> fields = new HashMap<>();
        for (Matcher field = FIELD.matcher(info.string()); field.find(); ) {
            long value = Math.max(0, Integers.parse(Slice.of(field.group(3))));
            fields.merge(field.group(2) == null ? field.group(1) : "keys", value, Long::sum);
        }
        if (rows++ % ROWS_PER_HEADING == 0) {
            stdio.out().line(HEADING);
        }
        long requests = fields.getOrDefault("total_commands_processed", 0L);
        stdio.out()
                .line(String.format(
                        Locale.ROOT,
                        "%-10d %-8s %-7d %-7d %-19s %-11d %s",
                        fields.getOrDefault("keys", 0L),
                        size(fields.getOrDefault("used_memory", 0L)),
                        fields.getOrDefault("connected_clients", 0L),
                        fields.getOrDefault("blocked_clients", 0L),
                        requests + " (+" + Math.max(0, requests - lastRequests) + ")",
                        fields.getOrDefault("total_connections_received", 0L),
                        activity(fields)));
        lastRequests = requests;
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
                : Survey.decimal(Survey.ratio(bytes, 1L << (10 * power))) + "KMGTPE".charAt(power - 1);
    }
}
