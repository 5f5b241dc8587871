package dev.kermes.server.type.list;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ListCommandsTest {
    @AutoClose
    private final TestServer server = new TestServer();

    @ParameterizedTest
    @CsvSource({"-2, 0, listpack", "2, 0, quicklist", "4, 3b, quicklist"})
    void readsAndChangesEveryPart(int setting, String loneSize, String encoding) {
        server.check("CONFIG SET list-max-listpack-size " + setting);
        server.check("DEBUG QUICKLIST-PACKED-THRESHOLD " + loneSize);
        server.check("""
                LPUSHX l a -> :0
                RPUSH l c -70000 c 007 -> :4
                LPUSH l b a -> :6
                RPUSHX l c -> :7
                """);
        server.check("OBJECT ENCODING l -> \"" + encoding + "\"");
        server.check("""
                TYPE l -> +list
                LRANGE l 0 -1 -> ["a", "b", "c", "-70000", "c", "007", "c"]
                LRANGE l -100 1 -> ["a", "b"]
                LRANGE l 0 -100 -> []
                LINDEX l -4 -> "-70000"
                LINDEX l 7 -> nil
                LPOS l c -> :2
                LPOS l 7 -> nil
                LPOS l c RANK -2 COUNT 0 -> [:4, :2]
                LPOS l c COUNT 5 MAXLEN 5 -> [:2, :4]
                LPOS none c COUNT 1 -> []
                LINSERT l AFTER -70000 x -> :8
                LINSERT l before a y -> :9
                LINSERT l BEFORE none z -> :-1
                LSET l -2 seven -> +OK
                LREM l -2 c -> :2
                LRANGE l 0 -1 -> ["y", "a", "b", "c", "-70000", "x", "seven"]
                LMOVE l l RIGHT LEFT -> "seven"
                LMOVE l l RIGHT RIGHT -> "x"
                RPOPLPUSH l other -> "x"
                LTRIM l 1 -1 -> +OK
                RPOP l 2 -> ["-70000", "c"]
                LPOP l 0 -> []
                LPOP l -> "y"
                LMPOP 3 none l other RIGHT COUNT 9 -> ["l", ["b", "a"]]
                LTRIM other 1 0 -> +OK
                DBSIZE -> :0
                """);
    }

    @Test
    void saysNothingInTheRightWay() {
        String script = """
                LPOP none -> nil
                LPOP none 1 -> nil-array
                LMPOP 1 none LEFT -> nil-array
                LMOVE none l LEFT LEFT -> nil
                LINDEX none x -> nil
                """;
        server.check(script + "HELLO 3");
        server.check(script.replaceAll("nil.*", "_"));
    }

    @Test
    void changesItsEncodingBothWays() {
        server.check("""
                CONFIG SET list-max-listpack-size 4
                RPUSH l a b c d
                RPOPLPUSH l l -> "d"
                OBJECT ENCODING l -> "listpack"
                RPUSH l e
                RPOP l 2
                OBJECT ENCODING l -> "quicklist"
                RPOP l
                OBJECT ENCODING l -> "listpack"
                """);
        String huge = "h".repeat(3 << 20);
        server.client().call("LINSERT", "l", "AFTER", "d", huge);
        server.check("OBJECT ENCODING l -> \"quicklist\"\nCOPY l copy -> :1");
        assertThat(server.client().call("LRANGE", "copy", 0, -1).texts()).isEqualTo(List.of("d", huge, "a"));
        server.check("LSET l 1 small\nLPOP l\nOBJECT ENCODING l -> \"listpack\"");
    }

    @Test
    void badInputChangesNothing() {
        server.check("""
                RPUSH l a
                SET s text
                LSET none x a -> -ERR no such key
                LSET l 1 a -> -ERR index out of range
                LRANGE s x 1 -> -ERR value is not an integer or out of range
                LINSERT s BESIDE a b -> -ERR syntax error
                LPOP l -1 -> -ERR value is out of range, must be positive
                LPOP l 1 1 -> -ERR wrong number of arguments for 'lpop' command
                LPOS l a COUNT -1 -> -ERR COUNT can't be negative
                LPOS l a RANK -> -ERR syntax error
                LMPOP 0 l LEFT -> -ERR numkeys should be greater than 0
                LMPOP 9223372036854775807 l LEFT -> -ERR syntax error
                LMPOP 1 l LEFT COUNT 0 -> -ERR count should be greater than 0
                LMPOP 1 l LEFT COUNT 1 COUNT 1 -> -ERR syntax error
                BLMOVE l m UP LEFT x -> -ERR syntax error
                BLPOP l -1 -> -ERR timeout is negative
                DEBUG QUICKLIST-PACKED-THRESHOLD x -> -ERR argument must be a memory value
                """);
        for (String command : List.of("LPUSHX s a", "LINDEX s x", "LMOVE l s LEFT LEFT", "BLPOP none s l 0")) {
            server.check(command + " -> " + TestServer.WRONG_TYPE);
        }
        server.check("LRANGE l 0 -1 -> [\"a\"]");
    }

    @Test
    void aMoveThatFindsNoMemoryKeepsTheElement() {
        try (TestServer small = new TestServer(TestServer.config(), 16 << 20)) {
            String huge = "h".repeat(9 << 20);
            assertThat(small.client().call("RPUSH", "l", "a", huge)).hasToString(":2");
            assertThat(small.run("RPOPLPUSH l other")).startsWith("-OOM");
            assertThat(small.run("RPOPLPUSH l l")).startsWith("-OOM");
            assertThat(small.client().call("LRANGE", "l", 0, -1).texts()).isEqualTo(List.of("a", huge));
            small.check("EXISTS other -> :0");
        }
    }

    @Test
    void announcesEachChange() {
        Client listener = server.connect();
        listener.call("PSUBSCRIBE", "__keyspace@0__:*");
        server.check("""
                CONFIG SET notify-keyspace-events Klg
                RPUSH a 1 2
                LREM a 0 none
                LINSERT a AFTER 1 3
                LSET a 0 4
                LTRIM a 0 -1
                LMOVE a a LEFT RIGHT
                LREM a 0 2
                BLPOP a 0
                RPOPLPUSH a b
                """);
        String events = "a rpush, a linsert, a lset, a ltrim, a rpush, a lpop, a lrem, a lpop, b lpush, a rpop, a del";
        for (String event : events.split(", ", -1)) {
            assertThat(String.join(" ", listener.read().texts().subList(2, 4))).isEqualTo("__keyspace@0__:" + event);
        }
    }
}
