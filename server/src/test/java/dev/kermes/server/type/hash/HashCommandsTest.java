package dev.kermes.server.type.hash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HashCommandsTest {
    @AutoClose
    private final TestServer server = new TestServer();

    @ParameterizedTest
    @CsvSource({"512, listpack", "0, hashtable"})
    void storesCountsAndRemovesFields(int packedEntries, String encoding) {
        server.check("CONFIG SET hash-max-listpack-entries " + packedEntries);
        server.check("""
                HSET h a 1 b 2 -> :2
                HSET h a one -> :0
                HSETNX h a other -> :0
                HMGET h a none b -> ["one", nil, "2"]
                HMGET missing a b -> [nil, nil]
                HSTRLEN h a -> :3
                HINCRBY h b 40 -> :42
                HINCRBY h a 1 -> -ERR hash value is not an integer
                HINCRBYFLOAT h b 0.1 -> "42.1"
                HLEN h -> :2
                """);
        server.check("OBJECT ENCODING h -> \"" + encoding + "\"");
        server.check("""
                HDEL h b none -> :1
                HELLO 3
                HGETALL h -> %["a", "one"]
                HRANDFIELD h -2 WITHVALUES -> [["a", "one"], ["a", "one"]]
                HSCAN h 0 NOVALUES -> ["0", ["a"]]
                HDEL h a -> :1
                EXISTS h -> :0
                """);
    }

    @Test
    void badInputChangesNothing() {
        server.check("""
                HSET h a 1 b -> -ERR wrong number of arguments for 'hset' command
                HINCRBY h a x -> -ERR value is not an integer or out of range
                HINCRBYFLOAT h a inf -> -ERR value is NaN or Infinity
                EXISTS h -> :0
                HSET h a 9223372036854775807
                HINCRBY h a 1 -> -ERR increment or decrement would overflow
                HRANDFIELD h -4611686018427387904 -> -ERR value is out of range
                SET s text
                """);
        server.check("HSET s a 1 -> " + TestServer.WRONG_TYPE);
    }

    @ParameterizedTest
    @CsvSource({"3", "900", "5000"})
    void aPositiveCountPicksDistinctFields(int count) {
        for (int i = 0; i < 1000; i++) {
            server.client().call("HSET", "h", i, "v");
        }
        List<String> picked = server.client().call("HRANDFIELD", "h", count).texts();
        assertThat(picked).hasSize(Math.min(count, 1000)).doesNotHaveDuplicates();
    }
}
