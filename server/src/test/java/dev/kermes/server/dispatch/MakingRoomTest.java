package dev.kermes.server.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.Bulk;
import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A cache near its budget evicts for a large request only if that will run. */
class MakingRoomTest {
    private static final int KEYS = 24_000;
    private static final String LARGE = "x".repeat(12 << 20);

    @AutoClose
    private final TestServer server = new TestServer(TestServer.config("--maxmemory-policy", "allkeys-lru"), 32 << 20);

    private final Client client = server.connect();

    @BeforeEach
    void fill() {
        Bulk.run(client, "SET k# " + "v".repeat(1000), 0, KEYS);
    }

    @Test
    void aWriteThatRunsEvicts() {
        assertThat(client.call("SET", "large", LARGE)).hasToString("+OK");
        assertThat(evicted()).isPositive();
    }

    @ParameterizedTest
    @CsvSource({
        "ACL SETUSER default -@write, SET large #, -NOPERM",
        "ACL SETUSER default resetkeys %R~*, SET large #, -NOPERM",
        "PING, SETNX large # extra, -ERR wrong number",
        "CONFIG SET min-replicas-to-write 1, SET large #, -NOREPLICAS",
        "SUBSCRIBE news, SET large #, -ERR Can't execute",
        "PING, EXISTS #, :0",
        "PING, SCRIPT EXISTS #, [:0]"
    })
    void aRequestThatStoresNothingEvictsNothing(String before, String command, String reply) {
        client.run(before);
        assertThat(client.run(command.replace("#", LARGE))).startsWith(reply);
        assertThat(evicted()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"PING, EVAL_RO", "ACL SETUSER default -@write, EVAL", "CONFIG SET min-replicas-to-write 1, EVAL"})
    void aScriptThatCannotWriteEvictsNothing(String before, String command) {
        server.check("CONFIG SET lua-memory-limit 100mb\n" + before);
        Client.Value reply = client.call(command, "return redis.call('SET', 'large', ARGV[1])", 0, LARGE);
        assertThat(reply.type()).isEqualTo('-');
        assertThat(evicted()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"PING, DISCARD, +OK", "SET watched 1, EXEC, nil-array", "ACL SETUSER default -set, EXEC, [-NOPERM"})
    void aQueuedWriteThatNeverRunsEvictsNothing(String meanwhile, String end, String reply) {
        queueLargeWrite();
        server.check(meanwhile);
        assertThat(client.run(end)).startsWith(reply);
        assertThat(evicted()).isZero();
    }

    @Test
    void aQueuedWriteMakesRoomWhenItRuns() {
        queueLargeWrite();
        assertThat(client.run("EXEC")).isEqualTo("[+OK]");
        assertThat(evicted()).isPositive();
    }

    private void queueLargeWrite() {
        TestServer.check(client, "WATCH watched\nMULTI");
        assertThat(client.call("SET", "large", LARGE)).hasToString("+QUEUED");
        assertThat(evicted()).isZero();
    }

    private long evicted() {
        return Bulk.info(server.client(), "evicted_keys");
    }
}
