package dev.kermes.server.type.common;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.util.List;
import java.util.StringJoiner;

/** A subscriber to the keyspace events of database 0. */
public final class EventListener {
    private static final String PREFIX = "__keyevent@0__:";

    private final Client client;

    public EventListener(TestServer server) {
        server.check("CONFIG SET notify-keyspace-events EA");
        client = server.connect();
        client.call("PSUBSCRIBE", PREFIX + "*");
    }

    /** The events since the last call, as {@code sadd key, del key}. */
    public String drain() {
        StringJoiner events = new StringJoiner(", ");
        for (List<String> message = client.call("PING").texts();
                message.size() == 4;
                message = client.read().texts()) {
            events.add(message.get(2).substring(PREFIX.length()) + " " + message.get(3));
        }
        return events.toString();
    }
}
