package dev.kermes.server.migrate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.server.persistence.RandomWrites;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MigrateTest {
    private static final String REFUSED = "-ERR Target instance replied with error: ";

    private final Path log;

    @AutoClose
    private final TestServer source;

    @AutoClose
    private final TestServer target = new TestServer();

    MigrateTest(@TempDir Path dir) {
        log = dir.resolve("appendonlydir/appendonly.aof.1.incr.aof");
        source = new TestServer("--dir", dir.toString(), "--appendonly", "yes", "--aof-checksums", "no");
    }

    @Test
    void movesOrCopiesAKeyWithItsDeadlines() {
        source.check("HSETEX h PX 700 FIELDS 1 a 1\nPEXPIRE h 900");
        assertThat(migrate("none", "0 5000")).isEqualTo("+NOKEY");
        assertThat(migrate("h", "2 5000 COPY")).isEqualTo("+OK");
        assertThat(migrate("h", "2 5000")).isEqualTo(REFUSED + "BUSYKEY Target key name already exists.");
        assertThat(migrate("h", "2 5000 REPLACE")).isEqualTo("+OK");
        source.check("EXISTS h -> :0");
        target.check("SELECT 2\nPTTL h -> :900\nHPTTL h FIELDS 1 a -> [:700]");
        assertThat(log).content(ISO_8859_1).endsWith(Client.encode("DEL", "h")).doesNotContain("MIGRATE");
    }

    @Test
    void deletesOnlyTheKeysThatTheTargetTook() {
        source.check("MSET a 1 b 2 c 3");
        target.check("SET b theirs");
        assertThat(migrate("", "0 5000 KEYS a none b c a")).startsWith(REFUSED + "BUSYKEY");
        source.check("KEYS * -> [\"b\"]");
        target.check("MGET a b c -> [\"1\", \"theirs\", \"3\"]");
        assertThat(log).content(ISO_8859_1).endsWith(Client.encode("DEL", "a", "c"));
    }

    @Test
    void sendsNoKeyUnlessTheLoginAndTheDatabaseAreAccepted() {
        source.check("MSET a 1 b 2");
        assertThat(migrate("a", "99 5000")).isEqualTo(REFUSED + "ERR DB index is out of range");
        target.check("DBSIZE -> :0\nCONFIG SET requirepass keys\nAUTH keys");
        assertThat(migrate("a", "0 5000 AUTH wrong")).startsWith(REFUSED + "WRONGPASS");
        assertThat(migrate("a", "0 5000 AUTH keys")).isEqualTo("+OK");
        assertThat(migrate("b", "0 5000")).as("it does not inherit that login").startsWith(REFUSED + "NOAUTH");
        assertThat(migrate("", "0 5000 AUTH2 default keys KEYS b")).isEqualTo("+OK");
        target.check("DBSIZE -> :2");
    }

    @Test
    void keepsAConnectionForAWhileAndReplacesOneThatWasClosed() {
        source.check("SET a 1");
        for (int i = 0; i < 3; i++) {
            assertThat(migrate("a", "0 5000 COPY REPLACE")).isEqualTo("+OK");
        }
        target.check("CLIENT KILL TYPE normal -> :1");
        assertThat(target.client().info("total_connections_received")).isEqualTo("2");
        assertThat(migrate("a", "0 5000 REPLACE")).isEqualTo("+OK");
        assertThat(source.client().info("migrate_cached_sockets")).isEqualTo("1");
        source.advanceMs(10_001);
        source.awaitInfo("migrate_cached_sockets", 0);
        target.awaitInfo("connected_clients", 1);
    }

    /** The target answers SELECT and the first RESTORE, and then says this, or nothing. */
    @ParameterizedTest
    @ValueSource(strings = {"", "+O", "HTTP/1.1 400 Bad Request\r\n", "+QUEUED\r\n"})
    void keepsAKeyThatWasNotAcknowledged(String answer) throws IOException {
        source.check("MSET a 1 b 2");
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Client client = source.client()
                    .send("MIGRATE", "127.0.0.1", listener.getLocalPort(), "", 0, 700, "KEYS", "a", "b")
                    .flush();
            try (Socket peer = listener.accept()) {
                peer.getOutputStream().write(("+OK\r\n+OK\r\n" + answer).getBytes(ISO_8859_1));
                assertThat(client.read()).hasToString("-IOERR error or timeout reading to target instance");
            }
        }
        source.check("DEBUG LOADAOF\nKEYS * -> [\"b\"]");
        assertThat(source.client().info("migrate_cached_sockets")).isEqualTo("0");
    }

    @Test
    void givesUpOnATargetThatTakesNothing() throws IOException {
        source.check("CONFIG SET rdbcompression no\nSETRANGE long 20000000 x");
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Client client = source.client()
                    .send("MIGRATE", "127.0.0.1", listener.getLocalPort(), "long", 0, 700)
                    .flush();
            try (Socket peer = listener.accept()) {
                peer.getOutputStream().write("+OK\r\n".getBytes(ISO_8859_1));
                assertThat(client.read()).hasToString("-IOERR error or timeout writing to target instance");
            }
        }
        source.check("EXISTS long -> :1");
    }

    @Test
    void saysSoWhenNobodyListens() {
        source.check("SET a 1");
        assertThat(migrate(source.client(), ServerProcess.freePort(), "a", "0 5000"))
                .isEqualTo("-IOERR error or timeout connecting to the client");
    }

    @Test
    void badCallsChangeNothing() {
        source.check("SET a 1");
        assertThat(migrate("a", "0 5000 AUTH2 user")).isEqualTo("-ERR syntax error");
        assertThat(migrate("a", "0 5000 KEYS a")).contains("must be set to the empty string");
        source.check("""
                MIGRATE 127.0.0.1 70000 a 0 100 -> -ERR Invalid port
                MIGRATE 127.0.0.1 %d a 0 100 -> -IOERR error or timeout reading to target instance
                GET a -> "1"
                COMMAND GETKEYS MIGRATE host 1 a 0 0 AUTH keys COPY -> ["a"]
                """.formatted(source.port()));
        assertThat(source.client().call("COMMAND", "GETKEYS", "MIGRATE", "host", 1, "", 0, 0, "KEYS", "keys", "b"))
                .hasToString("[\"keys\", \"b\"]");
    }

    @Test
    void keysOfEveryTypeGoToRedisAndBack(@TempDir Path folder) {
        new RandomWrites(source.connect(), source.connect(), 1).fill();
        source.check("SETRANGE long 5000000 x\nCONFIG SET rdbcompression no");
        String digest = source.run("DEBUG DIGEST");
        List<String> keys = source.client().call("KEYS", "*").texts();
        try (ServerProcess redis = ServerProcess.redis(folder);
                Client theirs = redis.connect()) {
            assertThat(migrate(source.client(), redis.port(), "", "0 20000 KEYS " + String.join(" ", keys)))
                    .isEqualTo("+OK");
            source.check("DBSIZE -> :0");
            assertThat(migrate(theirs, source.port(), "", "0 20000 KEYS " + String.join(" ", keys)))
                    .isEqualTo("+OK");
        }
        source.check("DEBUG DIGEST -> " + digest);
    }

    private String migrate(String key, String rest) {
        return migrate(source.client(), target.port(), key, rest);
    }

    private static String migrate(Client from, int port, String key, String rest) {
        List<Object> words = new ArrayList<>(List.of("MIGRATE", "127.0.0.1", port, key));
        words.addAll(List.of(rest.split(" ", -1)));
        return from.call(words.toArray()).toString();
    }
}
