package dev.kermes.server.sentinel;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Simulated time, and connections that keep their order as TCP's do, however they are delayed or cut. */
final class Network {
    private static final int RETRANSMIT_MS = 300;

    /** A machine with one process. */
    abstract static class Machine {
        final Network network;
        final String ip;
        final List<Connection> connections = new ArrayList<>();
        boolean isUp = true;

        /** Machines reach each other if their sides have a bit in common. */
        int side = -1;

        long stalledUntilMs;

        Machine(Network network) {
            this.network = network;
            ip = "192.0.2." + (network.machines.size() + 1);
            network.machines.put(ip, this);
        }

        abstract void serve(Connection from, List<String> words);

        abstract void start();

        /** A machine that loses power tells nobody. */
        void crash(boolean silently) {
            isUp = false;
            List.copyOf(connections).forEach(connection -> connection.end(this, silently));
        }

        boolean reaches(Machine other) {
            return (side & other.side) != 0;
        }
    }

    /** One direction of a connection. */
    private final class Pipe {
        final Machine from;
        final Machine to;
        final Queue<Runnable> inFlight = new ArrayDeque<>();

        Pipe(Machine from, Machine to) {
            this.from = from;
            this.to = to;
        }

        void add(Runnable arrival) {
            inFlight.add(arrival);
            if (inFlight.size() == 1) {
                after(1 + random.nextInt(maxDelayMs), this::deliver);
            }
        }

        private void deliver() {
            if (!from.reaches(to) || nowMs < to.stalledUntilMs) {
                after(RETRANSMIT_MS, this::deliver);
                return;
            }
            List<Runnable> arrivals = List.copyOf(inFlight);
            inFlight.clear();
            arrivals.forEach(Network::run);
        }
    }

    /** A connection from a sentinel. */
    final class Connection implements SentinelEnvironment.Socket {
        final Machine client;
        final Machine server;
        private final SentinelEnvironment.Listener listener;
        private final Pipe up;
        private final Pipe down;
        boolean isSubscribed;

        @Nullable
        List<List<String>> transaction;

        Connection(Machine client, Machine server, SentinelEnvironment.Listener listener) {
            this.client = client;
            this.server = server;
            this.listener = listener;
            up = new Pipe(client, server);
            down = new Pipe(server, client);
            client.connections.add(this);
            up.add(() -> {
                if (server.isUp) {
                    server.connections.add(this);
                    toClient(() -> listener.onOpen(client.ip));
                } else {
                    reset();
                }
            });
        }

        @Override
        public void send(List<String> words) {
            if (client.connections.contains(this)) {
                up.add(() -> {
                    if (server.connections.contains(this)) {
                        server.serve(this, words);
                    } else if (server.isUp) {
                        reset();
                    }
                });
            }
        }

        @Override
        public void close() {
            end(client, false);
        }

        void reply(Reply reply) {
            toClient(() -> listener.onReply(reply));
        }

        void end(Machine side, boolean silently) {
            side.connections.remove(this);
            if (!silently && side.equals(client)) {
                up.add(() -> server.connections.remove(this));
            } else if (!silently) {
                reset();
            }
        }

        private void reset() {
            toClient(() -> listener.onClose("reset"));
        }

        private void toClient(Runnable arrival) {
            down.add(() -> {
                if (client.connections.contains(this)) {
                    arrival.run();
                }
            });
        }
    }

    /** Unwinds a process that has died in the middle of a step. */
    static final class Death extends RuntimeException {
        Death() {
            super(null, null, false, false);
        }
    }

    private record Event(long atMs, long number, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return atMs == other.atMs ? Long.compare(number, other.number) : Long.compare(atMs, other.atMs);
        }
    }

    final SplittableRandom random;
    final Map<String, Machine> machines = new LinkedHashMap<>();
    private final Queue<Event> events = new PriorityQueue<>();
    long nowMs;
    int maxDelayMs = 3;
    private long scheduled;

    Network(long seed) {
        random = new SplittableRandom(seed);
    }

    static Reply reply(Reply.Type type, Object text) {
        return new Reply(type, Slice.of(text.toString()), List.of());
    }

    static Reply array(Object... items) {
        return new Reply(
                Reply.Type.ARRAY,
                new Slice(),
                Stream.of(items).map(item -> reply(Reply.Type.STRING, item)).toList());
    }

    SentinelEnvironment.Socket connect(Machine client, String ip, SentinelEnvironment.Listener listener) {
        return new Connection(client, Objects.requireNonNull(machines.get(ip)), listener);
    }

    void after(long ms, Runnable action) {
        events.add(new Event(nowMs + ms, scheduled++, action));
    }

    void runFor(long ms) {
        long endMs = nowMs + ms;
        while (!events.isEmpty() && events.peek().atMs <= endMs) {
            Event event = events.remove();
            nowMs = event.atMs;
            run(event.action);
        }
        nowMs = endMs;
    }

    private static void run(Runnable action) {
        try {
            action.run();
        } catch (Death expected) {
            // The others go on.
        }
    }
}
