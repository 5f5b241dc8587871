package dev.kermes.server.type.json;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JsonCommandsTest {
    private static final String DOCUMENT = "{\"a\":1,\"s\":\"x\",\"l\":[1,2.5,\"z\"],\"o\":{\"a\":true,\"l\":[]}}";
    private static final String NO_KEY = "-ERR could not perform this operation on a key that doesn't exist";

    @AutoClose
    private final TestServer server = new TestServer();

    @BeforeEach
    void fill() {
        server.check("JSON.SET k $ " + DOCUMENT);
    }

    @Test
    void getHasAFormForEachKindOfPath() {
        server.check("""
                TYPE k -> +ReJSON-RL
                JSON.GET k $..a -> "[1,true]"
                JSON.GET k ..a -> "1"
                JSON.GET k l[1] -> "2.5"
                JSON.GET k $.none -> "[]"
                JSON.GET k none -> -ERR Path does not exist
                JSON.GET k a s -> "{"a":1,"s":"x"}"
                JSON.GET k a $.s $[ -> "{"a":[1],"$.s":["x"]}"
                JSON.GET k INDENT > NEWLINE | SPACE _ o -> "{|>"a":_true,|>"l":_[]|}"
                JSON.GET k INDENT -> -ERR wrong number of arguments for 'json.get' command
                JSON.GET k FORMAT EXPAND -> -ERR FORMAT argument is not supported on RESP2
                JSON.GET none -> nil
                SET text x
                JSON.GET text -> -Existing key has wrong Redis type
                JSON.MGET k none text $.a -> ["[1]", nil, nil]
                JSON.RESP k o -> [+{, "a", +true, "l", [+[]]
                JSON.RESP k $.l -> [[+[, :1, "2.5", "z"]]
                """);
    }

    @Test
    void resp3HasItsOwnTypes() {
        server.check("""
                HELLO 3
                JSON.GET k FORMAT EXPAND $.o $.l[1] -> [[%["a", #t, "l", []]], [,2.5]]
                JSON.GET k FORMAT EXPAND1 $.* -> [[:1, ""x"", "[1,2.5,"z"]", "{"a":true,"l":[]}"]]
                JSON.TYPE k $.l[*] -> [["integer", "number", "string"]]
                JSON.TYPE k a -> ["integer"]
                JSON.NUMINCRBY k l[*] 1 -> [:2, ,3.5, _]
                JSON.ARRPOP k FORMAT EXPAND $.l -> ["z"]
                JSON.ARRPOP k FORMAT EXPAND l -> -Legacy paths are supported only with FORMAT STRINGS
                """);
    }

    @Test
    void setReplacesMatchesOrAddsAMember() {
        server.check("""
                PEXPIRE k 5000
                JSON.SET k $..a 0 -> +OK
                JSON.SET k $.a 5 NX -> nil
                JSON.SET k $.b 5 XX -> nil
                JSON.SET k $.o.b 5 NX -> +OK
                JSON.SET k $.none.b 5 -> nil
                JSON.SET k $..c 5 -> -Err wrong static path
                JSON.SET k $.l[3] 5 -> -ERR array index out of range
                JSON.GET k o -> "{"a":0,"l":[],"b":5}"
                JSON.SET k . {"a":1,"b":2,"a":[3]}
                JSON.GET k -> "{"a":[3],"b":2}"
                PTTL k -> :5000
                JSON.SET new $.a 1 -> -ERR new objects must be created at the root
                JSON.SET new $ 1 XX -> nil
                JSON.SET new $ x -> -expected value at line 1 column 1
                JSON.SET new $ "\377" -> -Couldn't parse as UTF-8 string
                JSON.SET new $ 1 NX XX -> -ERR syntax error
                EXISTS new -> :0
                """);
    }

    @Test
    void setRoundsArraysAndReadsBson() {
        server.check("""
                JSON.SET k $ {"v":[0.123456789,3,"x",0.123456789],"n":0.123456789} FPHA FP16
                JSON.GET k -> "{"v":[0.1235,3.0,"x",0.123456789],"n":0.123456789}"
                JSON.SET k $ [[0.123456789],[1001]] FPHA bf16
                JSON.GET k -> "[[0.1235],[1000.0]]"
                JSON.SET k $ [0.123456789] FPHA FP32
                JSON.GET k -> "[0.12345679]"
                JSON.SET k $ [65520] FPHA FP16 -> -value out of range for F16
                """);
        String bson = "\035\0\0\0\3d\0\025\0\0\0\020n\0\7\0\0\0\2s\0\2\0\0\0x\0\0\0";
        server.client().call("JSON.SET", "k", "$", bson, "FORMAT", "BSON");
        server.check("JSON.GET k -> \"{\"n\":7,\"s\":\"x\"}\"");
        for (int at = 0; at < bson.length(); at++) {
            String damaged = bson.substring(0, at) + '\177' + bson.substring(at + 1);
            assertThat(server.client()
                            .call("JSON.SET", "k", "$", damaged, "FORMAT", "BSON")
                            .text())
                    .matches("OK|ERR .*BSON.*");
        }
    }

    @Test
    void mergeDeleteAndClear() {
        server.check("""
                JSON.MERGE k $ {"a":null,"s":{"x":1,"y":null},"o":{"l":null,"n":2}}
                JSON.GET k -> "{"o":{"a":true,"n":2},"s":{"x":1},"l":[1,2.5,"z"]}"
                JSON.CLEAR k $.o.* -> :1
                JSON.DEL k $.l[0,2,0] -> :2
                JSON.CLEAR k $..s -> :1
                JSON.GET k -> "{"o":{"a":true,"n":0},"s":{},"l":[2.5]}"
                JSON.FORGET k none -> :0
                JSON.DEL k $..* -> :3
                EXISTS k -> :0
                JSON.DEL k -> :0
                """);
        server.check("JSON.CLEAR k -> " + NO_KEY);
    }

    @Test
    void arrays() {
        server.check("""
                JSON.ARRAPPEND k $.* 1.0 [] -> [nil, nil, :5, nil]
                JSON.ARRINSERT k $..l 0 {"b":1,"c":2} -> [:6, :1]
                JSON.ARRINDEX k $.l 1.0 -> [:4]
                JSON.ARRINDEX k l {"c":2,"b":1} -> :0
                JSON.ARRINDEX k l 1 2 -> :-1
                JSON.ARRINDEX k l "z" -99 -2 -> :3
                JSON.ARRINDEX k a 1 -> -WRONGTYPE wrong type of path value - expected array
                JSON.ARRPOP k l -> "[]"
                JSON.ARRPOP k $..l 99 -> ["1.0", "{"b":1,"c":2}"]
                JSON.ARRPOP k $.o.l -> [nil]
                JSON.ARRTRIM k l 1 -2 -> :2
                JSON.GET k l -> "[1,2.5]"
                JSON.ARRTRIM k l 2 5 -> :0
                JSON.ARRAPPEND k a 1 -> -ERR Path does not exist or not an array
                JSON.ARRLEN k $.* -> [nil, nil, :0, nil]
                JSON.ARRLEN none -> nil
                """);
        server.check("JSON.ARRLEN none $ -> " + NO_KEY);
    }

    @Test
    void scalarsAndLengths() {
        server.check("""
                JSON.NUMINCRBY k $..a 2 -> "[3,null]"
                JSON.NUMPOWBY k a 3 -> "27"
                JSON.NUMMULTBY k a 2.0 -> "54.0"
                JSON.NUMMULTBY k a 1e308 -> -ERR result is not a number
                JSON.NUMPOWBY k l[0] 4000000001 -> "1"
                JSON.NUMINCRBY k l[0] 9223372036854775807 -> "9223372036854775808"
                JSON.NUMINCRBY k s 1 -> -ERR Path does not exist or does not contains a number
                JSON.NUMINCRBY k a true -> -bad input number
                JSON.TOGGLE k $..a -> [nil, :0]
                JSON.TOGGLE k o.a -> "true"
                JSON.STRAPPEND k s "\\u00e9" -> :3
                JSON.STRAPPEND k s 1 -> -WRONGTYPE wrong type of path value - expected string
                JSON.STRLEN k $.* -> [nil, :3, nil, nil]
                JSON.OBJLEN k -> :4
                JSON.OBJLEN k none -> nil
                JSON.OBJKEYS k $..o -> [["a", "l"]]
                JSON.DEBUG MEMORY k $.s -> [:4]
                """);
    }

    @Test
    void aCommandThatFailsHalfwayChangesNothing() {
        String numbers = "1,".repeat(3000) + Long.MAX_VALUE;
        server.check("JSON.SET big $ {\"l\":[[" + numbers + "],[]],\"n\":" + Long.MAX_VALUE + "}");
        String before = server.run("DEBUG DIGEST")
                + server.run("MEMORY USAGE big")
                + server.client().info("rdb_changes_since_last_save");
        server.check("""
                JSON.NUMMULTBY big $..* 3 -> -ERR numeric overflow
                JSON.NUMMULTBY big $.l..* 100 -> -ERR numeric overflow
                JSON.ARRINSERT big $..* 1 "x" -> -ERR index out of bounds
                JSON.ARRINSERT big $.l[0,0,0] 3002 "x" -> -ERR index out of bounds
                JSON.MSET k $ 1 new $ 2 big $.n x -> -expected value at line 1 column 1
                JSON.MSET k $.a 7 new $.a 2 -> -ERR new objects must be created at the root
                """);
        assertThat(server.run("DEBUG DIGEST")
                        + server.run("MEMORY USAGE big")
                        + server.client().info("rdb_changes_since_last_save"))
                .isEqualTo(before);
        server.check(
                "JSON.MSET big $.n 1 new $ 2 big $ {\"n\":3} big $.m 4\nJSON.MGET big new . -> [\"{\"n\":3,\"m\":4}\", \"2\"]");
    }

    @Test
    void noCommandNestsTooDeeply() {
        String deep = "[".repeat(126) + "]".repeat(126);
        server.check("JSON.SET k $.a " + deep + " -> +OK");
        server.check("JSON.SET k $.o.a " + deep + " -> nil");
        server.check("JSON.SET k $.o.new " + deep + " -> nil");
        server.check("JSON.MERGE k $.o {\"a\":" + deep + "} -> nil");
        server.check("JSON.ARRAPPEND k l 1 " + deep + " -> -ERR recursion limit exceeded");
        server.check("JSON.SET k $ [[" + deep + "]] -> -recursion limit exceeded at line 1 column 128");
    }

    @Test
    void changesAreAnnouncedAndWatched() {
        try (Client listener = server.connect();
                Client watcher = server.connect()) {
            server.check("CONFIG SET notify-keyspace-events Kdg");
            listener.run("SUBSCRIBE __keyspace@0__:k");
            TestServer.check(watcher, "WATCH k");
            server.check("JSON.TOGGLE k $.none\nJSON.ARRPOP k $.o.l");
            TestServer.check(watcher, "MULTI\nEXEC -> []\nWATCH k");
            server.client().call("EVAL", "return redis.call('JSON.NUMINCRBY', KEYS[1], 'a', 1)", 1, "k");
            server.check("JSON.MSET k $ [1]\nJSON.FORGET k $[0]\nJSON.SET k $ 1");
            for (String event : List.of("json.numincrby", "json.mset", "json.del", "json.set")) {
                assertThat(listener.read().texts()).endsWith(event);
            }
            assertThat(watcher.run("MULTI") + watcher.run("EXEC")).doesNotContain("[]");
        }
    }

    @Test
    void aFilterInJsonDebugNeedsTheRightToRead() {
        server.check("ACL SETUSER ann on nopass %W~k +@json\nAUTH ann x");
        assertThat(server.run("JSON.DEBUG MEMORY k $[?(@==1)]")).startsWith("-NOPERM");
    }

    @Test
    void aUserNeedsTheCategoryAndEveryKey() {
        server.check("""
                ACL SETUSER ann on nopass ~k +@json -@write
                AUTH ann x
                JSON.GET k a -> "1"
                JSON.DEBUG HELP
                """);
        for (String command : List.of("JSON.DEL k", "JSON.MGET k other $", "JSON.DEBUG MEMORY other")) {
            assertThat(server.run(command)).startsWith("-NOPERM");
        }
    }
}
