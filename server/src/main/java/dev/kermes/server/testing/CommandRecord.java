package dev.kermes.server.testing;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;

/** The last commands that one server has received. Any thread may use it. */
public final class CommandRecord {
    private static final int MOST_COMMANDS = 100_000;
    private static final long MOST_CHARACTERS = 32 << 20;

    private record Received(long atNs, Sender sender, String text) {}

    /** Another server shows what it is only after its first commands, which are then left out too. */
    static final class Sender {
        volatile boolean isServer;
    }

    private final ArrayDeque<Received> received = new ArrayDeque<>();
    private long characters;

    /** The commands of several servers, in the order in which they came. */
    public static List<String> merge(List<CommandRecord> records) {
        return records.stream()
                .flatMap(record -> record.copy().stream())
                .filter(command -> !command.sender().isServer)
                .sorted(Comparator.comparingLong(Received::atNs))
                .map(Received::text)
                .toList();
    }

    synchronized void add(Sender sender, String text) {
        received.add(new Received(System.nanoTime(), sender, text));
        characters += text.length();
        while (received.size() > MOST_COMMANDS || (characters > MOST_CHARACTERS && received.size() > 1)) {
            characters -= received.remove().text().length();
        }
    }

    private synchronized List<Received> copy() {
        return List.copyOf(received);
    }
}
