package dev.kermes.server.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.util.List;
import java.util.stream.IntStream;

/** Numbered transactions, such that one that is lost, repeated or half applied shows in the data. */
final class Ledger {
    private static final int OPENING_KEYS = 20;

    private Ledger() {}

    /** Data that no transaction touches. */
    static void open(TestServer server) {
        server.check("DEBUG POPULATE " + OPENING_KEYS + " opening");
    }

    /** Returns whether the transaction was acknowledged, and not refused. */
    static boolean post(Client client, int number) {
        String transaction = commands(number);
        client.write(transaction);
        for (int i = 0; i < 6; i++) {
            client.read();
        }
        return client.read().type() == '*';
    }

    static String commands(int number) {
        return Client.encode("MULTI")
                + Client.encode("RPUSH", "entries", number)
                + Client.encode("SELECT", 3)
                + Client.encode("INCR", "count")
                + Client.encode("SELECT", 0)
                + Client.encode("SET", "last", number)
                + Client.encode("EXEC");
    }

    /** Checks that the data is that after some number of transactions, and returns the number. */
    static int audit(TestServer server) {
        List<String> entries = server.client().call("LRANGE", "entries", 0, -1).texts();
        int count = entries.size();
        assertThat(entries)
                .isEqualTo(IntStream.rangeClosed(1, count)
                        .mapToObj(Integer::toString)
                        .toList());
        assertThat(server.client().call("KEYS", "opening:*").items()).hasSize(OPENING_KEYS);
        String shown = count == 0 ? "nil" : "\"" + count + "\"";
        server.check("GET last -> " + shown + "\nSELECT 3\nGET count -> " + shown + "\nSELECT 0");
        return count;
    }
}
