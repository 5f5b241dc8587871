package dev.kermes.server.generic;

import static dev.kermes.server.TestServer.START_MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyCommandsTest {
    @AutoClose
    private final TestServer server = new TestServer();

    @Test
    void aDeadlineTravelsWithItsKey() {
        server.check("""
                RPUSH a x y
                EXPIRE a 10
                SET b old EX 99
                RENAMENX a b -> :0
                RENAME a b
                RENAME a b -> -ERR no such key
                COPY b c DB 1 -> :1
                MOVE b 1 -> :1
                EXISTS a b c -> :0
                SWAPDB 0 1
                TTL b -> :10
                TTL c -> :10
                LPOP c -> "x"
                LRANGE b 0 -1 -> ["x", "y"]
                COPY b c -> :0
                COPY b c REPLACE -> :1
                LLEN c -> :2
                """);
        server.advanceMs(10_001);
        Await.until("both have gone", () -> server.run("DBSIZE").equals(":0"));
    }

    @Test
    void aKeyLivesThroughItsLastMillisecond() {
        server.check("DEBUG SET-ACTIVE-EXPIRE 0\nSET k v PX 1500\nTTL k -> :2");
        server.advanceMs(1);
        server.check("TTL k -> :1\nPEXPIRETIME k -> :" + (START_MS + 1500));
        server.advanceMs(1499);
        server.check("GET k -> \"v\"\nPTTL k -> :0");
        server.advanceMs(1);
        server.check("DBSIZE -> :1\nGET k -> nil\nDBSIZE -> :0");
        assertThat(server.client().info("expired_keys")).isEqualTo("1");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "KEYS *; []",
                "SCAN 0; [\"0\", []]",
                "RANDOMKEY; nil",
                "TYPE k; +none",
                "DEL k; :0",
                "PERSIST k; :0",
                "LPUSH k a; :1",
                "INCR k; :1",
                "RENAME k j; -ERR no such key",
                "MOVE k 1; :0",
                "COPY k j; :0"
            })
    void noCommandSeesAKeyWhoseTimeHasPassed(String command, String reply) {
        server.check("DEBUG SET-ACTIVE-EXPIRE 0\nSET k 5 PX 1");
        server.advanceMs(2);
        server.check(command + " -> " + reply);
    }

    @Test
    void keysThatNobodyAsksForExpireInEveryDatabase() {
        for (int i = 0; i < 3000; i++) {
            server.check("SELECT " + i % 3 * 7 + "\nSET k" + i + " v PX " + (i % 2 == 0 ? 100 : 200));
        }
        server.advanceMs(101);
        server.awaitInfo("expired_keys", 1500);
        assertThat(server.client().info("db14")).startsWith("keys=500,expires=500,");
        server.advanceMs(100);
        server.awaitInfo("expired_keys", 3000);
    }

    @Test
    void expireHeedsItsConditions() {
        server.check("""
                SET k v
                EXPIRE k 10 XX -> :0
                EXPIRE k 10 GT -> :0
                EXPIRE k 10 LT -> :1
                EXPIRE k 20 NX -> :0
                EXPIRE k 10 GT -> :0
                EXPIRE k 20 xx gt -> :1
                EXPIRE k 1 GT LT -> -ERR GT and LT options at the same time are not compatible
                EXPIRE k 0 -> :1
                DBSIZE -> :0
                """);
    }

    @Test
    void aScanReturnsEveryKeyThatStaysWhileOthersComeAndGo() {
        server.check("DEBUG POPULATE 2000 stays\nRPUSH stays:list a");
        Set<String> seen = new HashSet<>();
        String cursor = "0";
        int calls = 0;
        do {
            Value reply = server.client().call("SCAN", cursor, "MATCH", "stays:*", "TYPE", "string", "COUNT", 200);
            cursor = reply.texts().get(0);
            seen.addAll(reply.items().get(1).texts());
            if (++calls < 6) {
                server.check("DEBUG POPULATE 5000 new" + calls);
            } else if (calls == 20) {
                List<String> words = new ArrayList<>(List.of("DEL"));
                words.addAll(server.client().call("KEYS", "new*").texts());
                server.client().call(words.toArray());
            }
        } while (!cursor.equals("0"));
        assertThat(calls).isGreaterThan(20);
        assertThat(seen).hasSize(2000).allMatch(key -> key.matches("stays:\\d+"));
    }

    @Test
    void aScanTakesAnyUnsignedCursor() {
        server.check("""
                DEBUG POPULATE 100
                SCAN 18446744073709551615
                SCAN 18446744073709551616 -> -ERR invalid cursor
                SCAN -1 -> -ERR invalid cursor
                SCAN 0 COUNT 0 -> -ERR syntax error
                """);
    }

    @Test
    void idleTimeCountsFromTheLastUse() {
        server.check("SET k v");
        server.advanceMs(5000);
        server.check("EXISTS k\nTTL k\nTYPE k\nOBJECT IDLETIME k -> :5");
        Await.until("a touch counts", () -> {
            server.check("TOUCH k -> :1");
            return server.run("OBJECT IDLETIME k").equals(":0");
        });
    }
}
