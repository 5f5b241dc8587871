package dev.kermes.server;

import dev.kermes.testkit.Client;
import java.util.Map;
import java.util.TreeMap;

/** Many commands of one pattern, pipelined. */
public final class Bulk {
    private static final int PIPELINE = 200;

    private Bulk() {}

    /** Runs the command with each number from {@code first} up to {@code end} for its {@code #}, and counts each reply. */
    public static Map<String, Integer> run(Client client, String command, int first, int end) {
        Map<String, Integer> replies = new TreeMap<>();
        for (int from = first; from < end; from += PIPELINE) {
            int to = Math.min(end, from + PIPELINE);
            for (int i = from; i < to; i++) {
                client.send((Object[]) command.replace("#", Integer.toString(i)).split(" ", -1));
            }
            client.flush();
            for (int i = from; i < to; i++) {
                replies.merge(client.read().toString(), 1, Integer::sum);
            }
        }
        return replies;
    }

    public static long info(Client client, String field) {
        return Long.parseLong(client.info(field));
    }
}
