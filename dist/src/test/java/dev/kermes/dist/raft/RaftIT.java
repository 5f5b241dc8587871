package dev.kermes.dist.raft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What clients and operators see of one group, which is seeded from an RDB file and has a small heap. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RaftIT {
    private static final String LIBRARY = "#!lua name=%s\n"
            + "redis.register_function{function_name='%1$s', callback=function() return 7 end, flags={'no-writes'}}";

    private Group group;
    private int leader;
    private int follower;

    @BeforeAll
    void startWithASeed(@TempDir Path folder) throws IOException {
        // The long timeout keeps a busy machine from causing elections.
        group = new Group(
                folder,
                Group.launcher("-Xmx64m"),
                "--raft-election-timeout 2500 --raft-compact-min-size 256kb --enable-debug-command yes --raft-secret 0123456789abcdef"
                        .split(" ", -1));
        try (ServerProcess seeder = new ServerProcess(
                        Group.launcher(""),
                        ServerProcess.freePort(),
                        group.dir(group.servers().get(1)),
                        "--appendonly",
                        "no");
                Client client = seeder.connect()) {
            client.run("SET seeded yes");
            client.call("FUNCTION", "LOAD", LIBRARY.formatted("seeded"));
            client.run("SAVE");
        }
        // No group is founded while another member has another file.
        int stale = group.servers().get(0);
        Path staleFile = Files.writeString(group.dir(stale).resolve("dump.rdb"), "other");
        group.servers().parallelStream().forEach(group::start);
        Await.until(
                "the files are found to differ",
                () -> group.info(stale, "raft_waiting_for").contains(" differ."));
        assertThat(group.info(stale, "raft_waiting_for"))
                .contains(Group.address(stale), Group.address(group.servers().get(1)));
        assertThat(group.run(stale, "SENTINEL GET-MASTER-ADDR-BY-NAME mymaster"))
                .isEqualTo("nil-array");
        group.kill(stale);
        Files.delete(staleFile);
        group.startAll();
    }

    @BeforeEach
    void findTheLeader() {
        leader = group.awaitWhole();
        follower = group.othersThan(leader).get(0);
    }

    @AfterAll
    void stop() throws IOException {
        group.close();
    }

    @Test
    void everyMemberHasTheSeed() {
        for (int member : group.servers()) {
            try (Client client = staleReader(member)) {
                assertThat(client.run("GET seeded")).isEqualTo("\"yes\"");
                assertThat(client.run("FCALL seeded 0")).isEqualTo(":7");
            }
        }
    }

    @Test
    void aFollowerSendsClientsAwayUnlessTheyTakeStaleReads() {
        String advice = " against a read only replica. The leader is " + Group.address(leader) + ".";
        for (String command : List.of("GET a", "DBSIZE", "EVAL return 0", "WATCH a", "PUBLISH a b", "RAFT TOKEN")) {
            assertThat(group.run(follower, command)).isEqualTo("-READONLY You can't run this" + advice);
        }
        try (Client client = new Client(follower)) {
            assertThat(client.send("SET", "a", 1).send("PING").read())
                    .hasToString("-READONLY You can't write" + advice);
            assertThat(client.awaitClose()).isZero();
        }
        try (Client client = new Client(follower)) {
            client.run("CLIENT CAPA redirect");
            assertThat(client.run("GET a")).isEqualTo("-REDIRECT " + Group.address(leader));
            client.run("READONLY");
            assertThat(client.call("EVAL", "#!lua\nreturn 1", 0)).hasToString("-REDIRECT " + Group.address(leader));
        }
        try (Client client = staleReader(follower)) {
            assertThat(client.run("SET a 1")).startsWith("-READONLY");
            assertThat(client.run("RAFT TOKEN")).startsWith("-READONLY");
            assertThat(client.run("EVAL return(redis.call('SET','a',1)) 0")).contains("READONLY");
            assertThat(client.run("ROLE")).startsWith("[\"slave\", \"127.0.0.1\", :" + leader);
        }
    }

    @Test
    void followersGetEffectsFunctionsAndMessages() {
        try (Client client = new Client(leader);
                Client subscriber = new Client(follower)) {
            subscriber.run("SUBSCRIBE news");
            client.run("SELECT 3");
            client.run("SADD drawn a b c d e f g h");
            client.run("SPOP drawn 4");
            client.run("XADD stream * a 1");
            client.run("EVAL return(redis.call('SET','time',redis.call('TIME')[2])) 0");
            client.call("FUNCTION", "LOAD", LIBRARY.formatted("later"));
            client.run("SET brief 1 PX 1");
            Await.until("the key has expired", () -> client.run("DBSIZE").equals(":3"));
            assertThat(client.run("WAIT 2 0")).isEqualTo(":2");
            assertThat(client.run("WAIT 3 86400000")).isEqualTo(":2");
            assertThat(client.run("WAITAOF 1 2 0")).isEqualTo("[:1, :2]");
            client.run("PUBLISH news hello");
            assertThat(subscriber.read().texts()).containsExactly("message", "news", "hello");
        }
        try (Client client = staleReader(follower)) {
            assertThat(client.run("FCALL later 0")).isEqualTo(":7");
        }
        group.awaitSameData();
    }

    @Test
    void onlyTheLeaderEvicts() {
        try (Client client = new Client(leader)) {
            for (int i = 0; i < 20; i++) {
                client.call("SET", "cached:" + i, "x".repeat(10_000), "EX", 86_400);
            }
            group.run(follower, "CONFIG SET maxmemory 1 maxmemory-policy allkeys-random");
            client.run("CONFIG SET maxmemory 1 maxmemory-policy volatile-random");
            Await.until("they are evicted", () -> client.run("KEYS cached:*").equals("[]"));
            group.awaitSameData();
        } finally {
            group.servers().forEach(member -> group.run(member, "CONFIG SET maxmemory 0"));
        }
    }

    /** With the key repeated for each field, the effects would be more than a leader can hold. */
    @Test
    void theFieldsOfALongKeyExpire() {
        try (Client client = new Client(leader)) {
            client.run("SELECT 5");
            String fields =
                    IntStream.range(0, 250).mapToObj(i -> " " + i + " 1").collect(Collectors.joining());
            assertThat(client.run("HSETEX " + "k".repeat(100_000) + " PX 1 FIELDS 250" + fields))
                    .isEqualTo(":1");
            // A rebuild would close the connection.
            Await.until("the hash is gone", () -> client.run("DBSIZE").equals(":0"));
        }
    }

    @Test
    void largeWritesWorkUpToALimitThatIsNamed() {
        int limit = Integer.parseInt(group.info(leader, "raft_max_write_bytes"));
        String refusal = "OOM in a Raft group a command, transaction or script may write at most " + limit + " bytes";
        try (Client client = new Client(leader)) {
            String large = "x".repeat(limit - 100);
            assertThat(client.send("SET", "large", large)
                            .send("SET", "large", large)
                            .read())
                    .hasToString("+OK");
            assertThat(client.read()).hasToString("+OK");
            assertThat(client.call("SET", "large", large + "x".repeat(100)).text())
                    .startsWith(refusal);
            client.run("MULTI");
            client.call("SET", "large", large.substring(limit / 3));
            client.call("SET", "large", large.substring(limit / 3));
            assertThat(client.run("EXEC")).startsWith("-EXECABORT").contains(refusal);
            assertThat(client.call("EVAL", "while true do redis.call('SET', 'large', string.rep('y', 99999)) end", 0)
                            .text())
                    .contains(refusal);
        }
        group.awaitSameData();
    }

    @Test
    void aCommandWhoseEffectsAreTooLargeIsUndone() {
        int megabytes = Integer.parseInt(group.info(leader, "raft_max_write_bytes")) >> 20;
        try (Client client = new Client(leader)) {
            client.call("SET", "undone", "before");
            client.send("MULTI").send("SET", "undone", "after");
            for (int i = 0; i < 4; i++) {
                client.send(
                        "EVAL",
                        "for i = 1, ARGV[1] do redis.call('SET', 'big', string.rep('z', 1e6)) end",
                        0,
                        megabytes);
            }
            for (int i = 0; i < 6; i++) {
                client.read();
            }
            assertThat(client.send("EXEC").awaitClose()).isZero();
        }
        Await.until("a leader serves", () -> {
            leader = group.awaitWhole();
            return group.run(leader, "GET undone").startsWith("\"");
        });
        assertThat(group.run(leader, "MGET undone big")).isEqualTo("[\"before\", nil]");
        assertThat(group.run(leader, "SET undone again")).isEqualTo("+OK");
        group.awaitSameData();
    }

    @Test
    void nothingThatShowsAWriteLeavesUntilItIsCommitted() {
        try (Client writer = new Client(leader);
                Client reader = new Client(leader);
                Client blocked = new Client(leader);
                Client subscriber = new Client(leader);
                Client tracker = new Client(leader)) {
            subscriber.run("SUBSCRIBE doubt");
            tracker.run("HELLO 3");
            tracker.run("CLIENT TRACKING ON");
            tracker.run("GET doubt");
            blocked.send("BLPOP", "doubts", 0).flush();
            Await.until("it blocks", () -> writer.info("blocked_clients").equals("1"));
            reader.run("PING");
            group.network().isolate(leader);
            writer.send(
                            "EVAL",
                            "redis.call('SET', 'doubt', 1) redis.call('RPUSH', 'doubts', 1, 2) redis.call('PUBLISH', 'doubt', 1)",
                            0)
                    .flush();
            reader.send("GET", "doubt").flush();
            for (Client client : List.of(writer, reader, blocked, subscriber, tracker)) {
                assertThat(client.awaitClose()).isZero();
            }
            Await.until("another leads", () -> group.othersThan(leader).contains(Deployment.askSentinel(follower)));
        } finally {
            group.network().heal();
        }
        assertThat(group.run(group.awaitWhole(), "EXISTS doubt doubts")).isEqualTo(":0");
        group.awaitSameData();
    }

    @Test
    void aSlowScriptCanBeKilled() {
        try (Client slow = new Client(leader);
                Client other = new Client(leader)) {
            other.run("CONFIG SET busy-reply-threshold 1");
            slow.send("EVAL", "while true do end", 0).flush();
            Await.until("it is busy", () -> other.run("PING").startsWith("-BUSY"));
            assertThat(other.run("SCRIPT KILL")).isEqualTo("+OK");
            assertThat(slow.read().text()).contains("killed");
        } finally {
            group.run(leader, "CONFIG SET busy-reply-threshold 5000");
        }
    }

    @Test
    void aHandoverIsAnnouncedAndTokensGoOn() {
        long before = Long.parseLong(group.run(leader, "RAFT TOKEN").substring(1));
        List<Client> listeners = group.servers().stream().map(Client::new).toList();
        listeners.forEach(listener -> listener.run("SUBSCRIBE +switch-master"));
        assertThat(group.run(follower, "RAFT TRANSFER")).startsWith("-READONLY").contains(Group.address(leader));
        try (Client blocked = new Client(leader)) {
            blocked.run("CLIENT CAPA redirect");
            blocked.send("BLPOP", "nothing", 0).flush();
            Await.until("it blocks", () -> group.run(leader, "CLIENT LIST").contains("cmd=blpop"));
            assertThat(group.run(leader, "RAFT TRANSFER " + Group.address(follower)))
                    .isEqualTo("+OK");
            assertThat(blocked.read().text()).matches("UNBLOCKED .*|REDIRECT " + Group.address(follower));
        }
        for (Client listener : listeners) {
            assertThat(listener.read().texts().get(2))
                    .isEqualTo("mymaster 127.0.0.1 " + leader + " 127.0.0.1 " + follower);
            listener.close();
        }
        assertThat(Long.parseLong(group.run(follower, "RAFT TOKEN").substring(1)))
                .isGreaterThan(before);
        // They began at the clock, and are short enough for Lua to turn into text.
        assertThat(group.run(follower, "EVAL return(tostring(redis.call('RAFT','TOKEN'))) 0"))
                .matches("\"\\d{12,14}\"");
    }

    @Test
    void everyMemberAnswersAsASentinel() {
        for (int member : group.servers()) {
            assertThat(group.run(member, "SENTINEL GET-MASTER-ADDR-BY-NAME mymaster"))
                    .isEqualTo("[\"127.0.0.1\", \"" + leader + "\"]");
            assertThat(group.run(member, "SENTINEL GET-MASTER-ADDR-BY-NAME other"))
                    .isEqualTo("nil-array");
            assertThat(group.run(member, "SENTINEL MASTERS"))
                    .contains(
                            "\"port\", \"" + leader + "\"", "\"flags\", \"master\"", "\"num-other-sentinels\", \"2\"");
            assertThat(group.run(member, "SENTINEL REPLICAS mymaster")).isEqualTo("[]");
            assertThat(group.run(member, "SENTINEL SENTINELS mymaster"))
                    .contains(group.othersThan(member).stream()
                            .map(port -> "\"port\", \"" + port)
                            .toList());
        }
    }

    @Test
    void refusesWhatWouldBreakThePromise() {
        for (String command : List.of(
                "REPLICAOF 127.0.0.1 " + follower,
                "MIGRATE 127.0.0.1 " + follower + " a 0 1",
                "PSYNC ? -1",
                "FAILOVER",
                "DEBUG RELOAD",
                "BGREWRITEAOF",
                "SENTINEL REMOVE mymaster",
                "EVAL redis.set_repl(redis.REPL_NONE) 0")) {
            assertThat(group.run(leader, command)).startsWith("-ERR").contains("is not allowed in a Raft group: ");
        }
        for (String setting : List.of(
                "appendonly yes",
                "replica-read-only no",
                "replica-ignore-maxmemory no",
                "propagation-error-behavior ignore",
                "min-replicas-to-write 1")) {
            assertThat(group.run(follower, "CONFIG SET " + setting)).contains("it is fixed in a Raft group");
        }
        assertThat(group.run(leader, "RAFT REMOVE " + Group.address(leader))).contains("hand over first");
        assertThat(group.run(leader, "RAFT ADD " + Group.address(follower))).contains("is a member already");
        assertThat(group.run(leader, "RAFT ADD nonsense")).startsWith("-ERR Invalid address");
    }

    @Test
    void aFarBehindMemberGetsASnapshot() {
        group.network().isolate(follower);
        try (Client client = new Client(leader)) {
            long behind = Long.parseLong(group.info(leader, "raft_last_index"));
            // A request that is on its way arrives late, and has up to half a megabyte.
            for (int i = 0; i < 30; i++) {
                client.call("SET", "far", "x".repeat(50_000));
            }
            assertThat(client.run("RAFT COMPACT")).isEqualTo("+OK");
            assertThat(Long.parseLong(group.info(leader, "raft_first_index"))).isGreaterThan(behind + 20);
        } finally {
            group.network().heal();
        }
        group.awaitSameData();
        Await.until("it says so", () -> group.log(follower).contains("Installed the leader's snapshot"));
    }

    @Test
    void aDamagedMemberStaysOutUntilItComesBackAsANewOne() throws IOException {
        String id = group.info(follower, "raft_id");
        group.kill(follower);
        assertThat(group.startInVain(follower, List.of())).contains("raft-members is not given");
        try (Stream<Path> files = Files.list(group.dir(follower).resolve("raft"))) {
            for (Path file : files.filter(each -> each.toString().matches(".*snapshot-\\d+\\.rdb"))
                    .toList()) {
                byte[] bytes = Files.readAllBytes(file);
                bytes[bytes.length - 1] ^= 1;
                Files.write(file, bytes);
            }
        }
        assertThat(group.startInVain(follower)).contains("damaged, so it must not vote");
        group.wipe(follower);
        group.startAll();
        assertThat(group.info(follower, "raft_id")).isNotEqualTo(id);
        group.awaitSameData();
    }

    private static Client staleReader(int member) {
        Client client = new Client(member);
        client.run("READONLY");
        return client;
    }
}
