package dev.kermes.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KermesServerTest {
    private final KermesServer.Builder quiet = KermesServer.builder().set("loglevel", "warning");

    @Test
    void leavesNoFileEvenIfAClientSaves() throws IOException {
        List<Path> before = filesHere();
        try (KermesServer server = quiet.start();
                Client client = new Client(server.port())) {
            assertThat(server.host()).isEqualTo("127.0.0.1");
            TestServer.check(client, "SET k v");
            assertThat(filesHere()).isEqualTo(before);
            TestServer.check(client, "SAVE -> +OK\nCONFIG SET appendonly yes");
        }
        assertThat(filesHere()).isEqualTo(before);
    }

    @Test
    void aFolderKeepsTheDataAndTheClockKeepsItsLead(@TempDir Path parent) throws IOException {
        Path folder = Files.createDirectory(parent.resolve("my \"data\""));
        try (KermesServer server = quiet.dir(folder).start()) {
            try (Client client = new Client(server.port())) {
                TestServer.check(client, "SET kept 1\nSET brief 1 EX 3600");
                server.advanceClock(Duration.ofMinutes(40));
                client.send("SHUTDOWN").awaitClose();
            }
            server.restart();
            server.advanceClock(Duration.ofMinutes(21));
        }
        try (KermesServer again = quiet.start();
                Client client = new Client(again.port())) {
            TestServer.check(client, "KEYS * -> [\"kept\"]");
        }
    }

    @Test
    void advancingTheClockExpiresNotifiesAndTimesOut() {
        try (KermesServer server = quiet.set("notify-keyspace-events", "Ex").start();
                Client client = new Client(server.port());
                Client listener = new Client(server.port());
                Client waiter = new Client(server.port())) {
            listener.call("SUBSCRIBE", "__keyevent@0__:expired");
            waiter.send("BLPOP", "jobs", 3000).flush();
            Await.until("it waits", () -> client.info("blocked_clients").equals("1"));
            client.call("EVAL", "for i = 1, 20000 do redis.call('SET', i, i, 'EX', 3000) end", 0);
            server.advanceClock(Duration.ofHours(1));
            TestServer.check(client, "DBSIZE -> :0");
            assertThat(listener.read().texts()).startsWith("message", "__keyevent@0__:expired");
            assertThat(waiter.read()).hasToString("nil-array");
        }
    }

    @Test
    void droppedClientsCanComeBack() {
        try (KermesServer server = quiet.set("requirepass", "with spaces").start();
                Client client = new Client(server.port())) {
            assertThat(client.call("AUTH", "with spaces")).hasToString("+OK");
            server.dropConnections();
            assertThat(client.awaitClose()).isZero();
            try (Client again = new Client(server.port())) {
                assertThat(again.run("PING")).startsWith("-NOAUTH");
            }
        }
    }

    @Test
    void closingEndsEvenAnEndlessScript() {
        KermesServer server = quiet.set("busy-reply-threshold", "1").start();
        try (Client looping = new Client(server.port());
                Client other = new Client(server.port())) {
            looping.send("EVAL", "while true do end", 0).flush();
            Await.until("it is busy", () -> other.run("PING").startsWith("-BUSY"));
            server.close();
        }
        assertThatThrownBy(server::dropConnections).hasMessage("The server has stopped");
    }

    @Test
    void aFailedStartNamesItsCause() {
        assertThatThrownBy(() -> KermesServer.builder().set("maxmemroy", "1mb").start())
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("'maxmemroy'", "nearest name is 'maxmemory'");
        assertThatThrownBy(() -> KermesServer.builder()
                        .port(0)
                        .set("raft-members", "127.0.0.1:1")
                        .start())
                .hasMessageContaining("raft-members needs kermes-raft-");
        try (KermesServer first = quiet.start()) {
            assertThatThrownBy(quiet.port(first.port())::start).hasMessageContaining("in use");
        }
    }

    @Test
    void logsThroughTheSystemLogger() {
        List<String> seen = new CopyOnWriteArrayList<>();
        Logger logger = Logger.getLogger("dev.kermes");
        logger.setFilter(record -> !seen.add(record.getLevel() + " " + record.getMessage()));
        try {
            KermesServer.builder().set("daemonize", "yes").start().close();
        } finally {
            logger.setFilter(null);
        }
        assertThat(seen)
                .contains("INFO Ready to accept connections tcp", "INFO daemonize has no effect in an embedded server");
    }

    @Test
    void fiveHundredServersLeakNothing() {
        assertLeaksNothing(500, 0, quiet::start);
    }

    /** Netty's pool, which the JVM keeps, grows by a few chunks when threads happen to meet in it. A node takes 4 MiB. */
    @Test
    void twentyClustersLeakNothing() {
        assertLeaksNothing(20, 8 << 20, () -> quiet.startCluster(3, 1));
    }

    private static void assertLeaksNothing(int times, long poolBytes, Supplier<KermesDeployment> start) {
        cycle(1 + times / 50, start);
        List<Long> before = resources();
        List<WeakReference<Object>> closed = cycle(times, start);
        Await.until("nothing refers to a closed server", () -> {
            System.gc();
            return closed.stream().allMatch(reference -> reference.get() == null);
        });
        List<Long> after = resources();
        List<Long> allowed = List.of(0L, 0L, poolBytes / (256 << 10));
        for (int i = 0; i < before.size(); i++) {
            assertThat(after.get(i))
                    .as("threads, descriptors, direct memory in units of 256 KiB: " + after)
                    .isLessThanOrEqualTo(before.get(i) + allowed.get(i));
        }
    }

    private static List<WeakReference<Object>> cycle(int times, Supplier<KermesDeployment> start) {
        List<WeakReference<Object>> closed = new ArrayList<>();
        for (int i = 0; i < times; i++) {
            try (KermesDeployment started = start.get();
                    Client client = new Client(URI.create(started.uri()).getPort())) {
                TestServer.check(client, "SET b v\nGET b -> \"v\""); // A key of the first shard.
                for (KermesServer server : started.targets()) {
                    server.ifRunning(running -> closed.add(new WeakReference<>(running.path.keys)));
                }
            }
        }
        return closed;
    }

    private static List<Long> resources() {
        return List.of(
                (long) Thread.getAllStackTraces().size(),
                ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class)
                        .getOpenFileDescriptorCount(),
                ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                                .sum()
                        / (256 << 10));
    }

    private static List<Path> filesHere() throws IOException {
        try (Stream<Path> files = Files.list(Path.of(""))) {
            return files.sorted().toList();
        }
    }
}
