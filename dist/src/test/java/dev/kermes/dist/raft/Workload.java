package dev.kermes.dist.raft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Clients that use registers, lists and locks on whichever server takes their commands, and record what they see. */
final class Workload implements AutoCloseable {
    private static final int CLIENTS = 5;
    private static final int TIMEOUT_MS = 1500;

    /** They move on to new keys after so many operations, which keeps the checker's search short. */
    private static final int OPERATIONS_PER_ROUND = 200;

    /** The servers need the cores more than further operations would add. */
    private static final long PACE_NS = TimeUnit.MILLISECONDS.toNanos(8);

    /** These are given only for a command that has not run. */
    private static final Pattern REFUSAL = Pattern.compile("(EXECABORT.*)?(READONLY|LOADING) .*");

    private final Deployment deployment;
    private final String acquire;
    private final Collection<Operation> history = new ConcurrentLinkedQueue<>();
    private final AtomicLong answered = new AtomicLong();
    private final AtomicLong lastValue = new AtomicLong();
    private final AtomicLong begun = new AtomicLong();
    private final List<CompletableFuture<Void>> clients = new ArrayList<>();
    private final long originNs = System.nanoTime();
    private volatile boolean stopped;

    Workload(Deployment deployment, long seed) {
        this.deployment = deployment;
        acquire = "if redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', 86400000) then return " + deployment.nextToken()
                + " end";
        for (int i = 0; i < CLIENTS; i++) {
            Caller caller = new Caller(new Random(seed * CLIENTS + i), "client" + i);
            clients.add(CompletableFuture.runAsync(caller::runUntilStopped, task -> new Thread(task).start()));
        }
    }

    /** Waits until the deployment has answered some more operations. */
    void awaitProgress() {
        long goal = answered.get() + 40;
        Await.until("operations are answered", () -> {
            clients.forEach(client -> client.getNow(null));
            return answered.get() >= goal;
        });
    }

    /** Writes to a register, a list and a lock of this name, on one server. Returns whether each was answered. */
    boolean writeTo(int server, String name) {
        try (Caller caller = new Caller(new Random(0), "probe" + newValue())) {
            caller.aimAt(server);
            return caller.write("REGISTER:" + name) && caller.push("LIST:" + name) && caller.acquire("LOCK:" + name);
        }
    }

    /** Reads a register, a list or a lease on one server. Returns whether that was answered. */
    boolean readFrom(int server, String key) {
        try (Caller caller = new Caller(new Random(0), "probe")) {
            caller.aimAt(server);
            return caller.read(key);
        }
    }

    /** Stops the clients, and reads each key a last time. */
    Collection<Operation> finish() {
        close();
        clients.forEach(CompletableFuture::join);
        try (Caller caller = new Caller(new Random(0), "last")) {
            for (String key : history.stream().map(Operation::key).distinct().toList()) {
                Await.until(
                        key + " is read",
                        () -> caller.choose()
                                && (Model.of(key) == Model.LOCK ? caller.acquire(key) : caller.read(key)));
            }
        }
        return history;
    }

    @Override
    public void close() {
        stopped = true;
    }

    private String newValue() {
        return "v" + lastValue.incrementAndGet();
    }

    /** It stays with a server until that fails it, and so goes on using a leader that has been replaced. */
    private final class Caller implements AutoCloseable {
        private final Random random;
        private final String name;
        private int server;
        private int timeoutMs = TIMEOUT_MS;
        private @Nullable Client client;
        private String lastSeen = Operation.NIL;

        Caller(Random random, String name) {
            this.random = random;
            this.name = name;
        }

        void runUntilStopped() {
            try (this) {
                while (!stopped) {
                    if (choose()) {
                        operate(":" + begun.incrementAndGet() / OPERATIONS_PER_ROUND);
                    }
                    LockSupport.parkNanos(random.nextLong(PACE_NS));
                }
            }
        }

        /** It then waits until that server answers or closes the connection, however busy the machine is. */
        void aimAt(int target) {
            server = target;
            timeoutMs = 60_000;
        }

        /** Now and then it tries any server. Returns whether it has one. */
        boolean choose() {
            if (server == 0) {
                List<Integer> all = deployment.servers();
                server = random.nextInt(5) == 0 ? all.get(random.nextInt(all.size())) : deployment.leader();
            }
            return server != 0;
        }

        private boolean operate(String round) {
            String register = Model.REGISTER + round;
            String list = Model.LIST + round;
            String lock = Model.LOCK + round;
            String lease = Model.LEASE + round;
            String value = newValue();
            return switch (random.nextInt(14)) {
                case 0 -> write(register);
                case 1, 2 -> read(register);
                case 3 ->
                    call(
                            register,
                            "compare-and-set",
                            List.of(lastSeen, value),
                            "SET",
                            register,
                            value,
                            "IFEQ",
                            lastSeen);
                case 4 -> swap(register, value);
                case 5, 6 -> push(list);
                case 7 -> call(list, "pop", List.of(), "LPOP", list);
                case 8 -> call(list, "pop", List.of(), "BLPOP", list, "0.02");
                case 9 -> read(random.nextBoolean() ? list : lease);
                case 10 -> acquire(lock);
                case 11 -> call(lock, "release", List.of(name), "DELEX", lock, "IFEQ", name);
                case 12 -> call(lease, "write", List.of(value), "SET", lease, value, "PX", 1 + random.nextInt(60));
                default -> read(lease);
            };
        }

        boolean write(String key) {
            String value = newValue();
            return call(key, "write", List.of(value), "SET", key, value);
        }

        boolean push(String key) {
            String value = newValue();
            return call(key, "push", List.of(value), "RPUSH", key, value);
        }

        boolean acquire(String key) {
            return call(key, "acquire", List.of(name), "EVAL", acquire, 1, key, name);
        }

        boolean read(String key) {
            return Model.of(key) == Model.LIST
                    ? call(key, "read", List.of(), "LRANGE", key, 0, -1)
                    : call(key, "read", List.of(), "GET", key);
        }

        private boolean swap(String key, String value) {
            return record(key, "swap", List.of(value), open -> {
                open.send("MULTI").send("GET", key).send("SET", key, value).send("EXEC");
                for (int i = 0; i < 3; i++) {
                    Client.Value queued = open.read();
                    if (queued.type() == '-') {
                        return queued;
                    }
                }
                Client.Value results = open.read();
                return results.type() == '-' ? results : results.items().get(0);
            });
        }

        private boolean call(String key, String operation, List<String> arguments, Object... command) {
            return record(key, operation, arguments, open -> {
                Client.Value reply = open.call(command);
                return operation.equals("pop") && reply.type() == '*'
                        ? reply.items().get(1)
                        : reply;
            });
        }

        private boolean record(
                String key, String operation, List<String> arguments, Function<Client, Client.Value> exchange) {
            try {
                client = client != null ? client : new Client(server).setTimeoutMs(timeoutMs);
            } catch (UncheckedIOException down) {
                close();
                return false;
            }
            long startNs = System.nanoTime() - originNs;
            Client.Value reply;
            try {
                reply = exchange.apply(client);
            } catch (UncheckedIOException lost) {
                reply = null;
            }
            long endNs = System.nanoTime() - originNs;
            if (reply != null && reply.type() != '-') {
                String result = reply.type() == 'n'
                        ? Operation.NIL
                        : reply.type() == '*' ? reply.texts().toString() : reply.text();
                history.add(new Operation(key, operation, arguments, result, startNs, endNs));
                lastSeen = Model.of(key) == Model.REGISTER && operation.equals("read") ? result : lastSeen;
                answered.incrementAndGet();
                return true;
            }
            boolean refused = reply != null && REFUSAL.matcher(reply.text()).matches();
            if (reply != null && !refused) {
                assertThat(reply.text()).startsWith("UNBLOCKED");
            }
            if (!refused && !operation.equals("read")) {
                history.add(new Operation(key, operation, arguments, null, startNs, endNs));
            }
            close();
            return false;
        }

        @Override
        public void close() {
            if (client != null) {
                client.close();
            }
            client = null;
            server = 0;
        }
    }
}
