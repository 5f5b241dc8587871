package dev.kermes.server.type.vectorset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.Bulk;
import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class VectorSetCommandsTest {
    @AutoClose
    private final TestServer server = new TestServer();

    @Test
    void findsTheNearestWithScoresAndAttributes() {
        compass();
        server.check("""
                VSIM k VALUES 2 3 0.1 -> ["east", "north", "west"]
                VSIM k ELE west COUNT 2 WITHSCORES -> ["west", "1", "north", "0.5"]
                VSIM k ELE east EPSILON 0.5 WITHATTRIBS TRUTH NOTHREAD -> ["east", "{"a":1}", "north", nil]
                VSIM k ELE east FILTER .a>1 FILTER-EF 5 EF 1 -> ["west"]
                VSIM k ELE east COUNT 9223372036854775807 FILTER 1 -> ["east", "west"]
                VSIM nothing ELE east -> []
                HELLO 3""");
        assertThat(server.client()
                        .call("VSIM", "k", "ELE", "east", "WITHSCORES")
                        .type())
                .isEqualTo('%');
        Client.Value both = server.client().call("VSIM", "k", "ELE", "east", "WITHSCORES", "WITHATTRIBS");
        assertThat(both.items().get(1).texts()).containsExactly("1", "{\"a\":1}");
        assertThat(server.client().call("VISMEMBER", "k", "east").type()).isEqualTo('#');
    }

    @Test
    void aFilterIsSearchedForAsFarAsItsEffortAllows() {
        Bulk.run(server.client(), "VADD k VALUES 2 100 # # NOQUANT M 4 SETATTR {\"n\":#}", 0, 500);
        server.check("""
                VSIM k ELE 0 COUNT 2 FILTER .n>=150 -> ["150", "151"]
                VSIM k ELE 0 COUNT 2 FILTER .n>=150 FILTER-EF 2 -> []
                VSIM k ELE 0 COUNT 2 FILTER .n>=150 FILTER-EF 2 TRUTH -> ["150", "151"]""");
    }

    @Test
    void elementsChangeAndTheLastTakesTheKey() {
        compass();
        server.check("""
                VADD k VALUES 2 0 -2 east -> :0
                VEMB k east -> ["0", "-2"]
                VGETATTR k east -> "{"a":1}"
                VADD k VALUES 2 0 -2 east SETATTR x -> :0
                VGETATTR k east -> "x"
                VSETATTR k south x -> :0""");
        server.client().call("VSETATTR", "k", "east", "");
        server.check("""
                VGETATTR k east -> nil
                VREM k north -> :1
                VREM k north -> :0
                VISMEMBER k north -> :0
                VEMB k north -> nil
                VLINKS k north -> nil
                VCARD k -> :2
                VDIM k -> :2
                TYPE k -> +vectorset""");
        assertThat(server.client().call("VINFO", "k").texts())
                .startsWith("quant-type", "int8", "hnsw-m", "16", "vector-dim", "2", "projection-input-dim", "0")
                .containsSequence("size", "2")
                .containsSequence("attributes-count", "1");
        assertThat(server.run("VLINKS k east WITHSCORES")).endsWith("[\"west\", \"0.5\"]]");
        server.check("VREM k east\nVREM k west\nEXISTS k -> :0\nVCARD k -> :0\nVDIM k -> -ERR key does not exist");
    }

    @Test
    void eachQuantizationKeepsWhatItCan() {
        server.check("""
                VADD floats VALUES 2 3 -4 e NOQUANT
                VADD bytes VALUES 2 3 -4 e
                VADD bits VALUES 3 3 -4 1 e BIN
                VADD zero VALUES 2 0 0 e
                VEMB floats e -> ["3", "-4"]
                VEMB bits e -> ["1", "-1", "1"]
                VSIM bits VALUES 3 -1 1 -1 WITHSCORES -> ["e", "0"]
                VSIM zero ELE e WITHSCORES -> ["e", "0.5"]
                VADD floats VALUES 2 inf 1 broken NOQUANT
                VSIM floats VALUES 2 -1 0 -> ["e", "broken"]""");
        assertThat(server.client().call("VEMB", "bytes", "e", "RAW").texts())
                .containsExactly("int8", "_\201", "5", "0.800000011920929");
    }

    @Test
    void reduceProjectsOntoAHadamardMatrix() {
        server.check("""
                VADD k REDUCE 3 VALUES 4 1 2 3 8 e NOQUANT
                VEMB k e -> ["7", "-3", "-4"]
                VSIM k VALUES 4 1 1 1 1 -> ["e"]
                VSIM k VALUES 3 1 1 1 -> ["e"]
                VSIM k VALUES 2 1 1 -> -ERR Input dimension mismatch for projection - got 2 but projection expects 4
                VADD k VALUES 3 1 1 1 f NOQUANT -> -ERR Vector dimension mismatch - got 3 but set has 3""");
        assertThat(server.client().call("VADD", "wide", "REDUCE", 65536, "FP32", "\0".repeat(4 << 16), "e"))
                .hasToString("-ERR the projection matrix of REDUCE would be larger than 512 MB");
    }

    @Test
    void namesComeInOrderOrAtRandom() {
        compass();
        server.check("""
                VRANGE k - + -> ["east", "north", "west"]
                VRANGE k (east [west 1 -> ["north"]
                VRANGE k [east (west -1 -> ["east", "north"]
                VRANGE k [x (a -> []
                VRANDMEMBER nothing -> nil
                VRANDMEMBER nothing 2 -> []""");
        assertThat(server.client().call("VRANDMEMBER", "k", 5).texts())
                .containsExactlyInAnyOrder("east", "north", "west");
        assertThat(server.client().call("VRANDMEMBER", "k", -90).texts())
                .hasSize(90)
                .containsOnly("east", "north", "west");
    }

    @Test
    void badInputChangesNothing() {
        compass();
        String digest = server.run("DEBUG DIGEST");
        server.check("""
                VADD k VALUES 3 1 2 e -> -ERR invalid vector specification
                VADD k VALUES 2 1 nan e -> -ERR invalid vector specification
                VADD k FP32 abc e -> -ERR invalid vector specification
                VADD new REDUCE 3 VALUES 2 1 1 e -> -ERR invalid vector specification
                VADD k VALUES 2 1 2 -> -ERR wrong number of arguments for 'vadd' command
                VADD k VALUES 1 1 e -> -ERR Vector dimension mismatch - got 1 but set has 2
                VADD k VALUES 2 1 2 e BIN -> -ERR asked quantization mismatch with existing vector set
                VADD k VALUES 2 1 2 e M 8 -> -ERR asked M value mismatch with existing vector set
                VADD k REDUCE 1 VALUES 2 1 2 e -> -ERR cannot add projection to existing set without projection
                VADD new VALUES 2 1 2 e M 3 -> -ERR invalid M
                VADD new VALUES 2 1 2 e EF 0 -> -ERR invalid EF
                VADD new VALUES 2 1 2 e SETATTR -> -ERR invalid option after element
                VSIM k ELE south -> -ERR element not found in set
                VSIM k ELE east COUNT 0 -> -ERR invalid COUNT
                VSIM k ELE east EPSILON 0 -> -ERR invalid EPSILON
                VSIM k ELE east COUNT -> -ERR syntax error in VSIM command
                VSIM k ELE east FILTER .a=1 -> -ERR syntax error in FILTER expression near: =1
                VRANGE k a + -> -ERR invalid start range format
                VRANGE k + - -> -ERR '-' can only be used as first argument, '+' only as second
                VRANDMEMBER k x -> -ERR COUNT value is not an integer
                VRANDMEMBER k -9223372036854775808 -> -ERR value is out of range
                VEMB k east cooked -> -ERR invalid option""");
        server.check("DEBUG DIGEST -> " + digest + "\nSET text x\nVSIM text ELE e -> " + TestServer.WRONG_TYPE);
    }

    @Test
    void onlyAChangeTripsAWatch() {
        compass();
        server.check("WATCH k\nVREM k south\nVSIM k ELE east\nMULTI\nVCARD k\nEXEC -> [:3]");
        server.check("WATCH k\nVADD k VALUES 2 1 1 east\nMULTI\nVCARD k\nEXEC -> nil-array");
        assertThat(server.client()
                        .call("EVAL", "return redis.call('VSIM', KEYS[1], 'ELE', 'west')[1]", 1, "k")
                        .text())
                .isEqualTo("west");
    }

    private void compass() {
        server.check("""
                VADD k VALUES 2 1 0 east SETATTR {"a":1} -> :1
                VADD k VALUES 2 0 1 north CAS EF 10 -> :1
                VADD k VALUES 2 -1 0 west Q8 M 16 SETATTR {"a":2} -> :1""");
    }
}
