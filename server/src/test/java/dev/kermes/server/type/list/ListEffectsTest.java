package dev.kermes.server.type.list;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What commands on lists and bitmaps, and SORT, leave in the AOF. */
class ListEffectsTest {
    private final Path log;

    @AutoClose
    private final TestServer server;

    ListEffectsTest(@TempDir Path dir) {
        log = dir.resolve("appendonlydir/appendonly.aof.1.incr.aof");
        server = new TestServer("--dir", dir.toString(), "--appendonly", "yes", "--aof-checksums", "no");
    }

    @Test
    void logsNoCommandThatCouldWait() {
        Client waiting = server.connect().send("BRPOPLPUSH", "l", "m", 0).flush();
        server.awaitInfo("blocked_clients", 1);
        server.check("RPUSH l a b c d e f");
        assertThat(waiting.read()).hasToString("\"f\"");
        server.check("""
                BLPOP none l 0
                BLMOVE l m LEFT RIGHT 0
                BLMPOP 0 2 none l RIGHT COUNT 9
                """);
        assertLogged("""
                RPUSH l a b c d e f
                RPOPLPUSH l m
                LPOP l
                LMOVE l m LEFT RIGHT
                RPOP l 3
                """);
    }

    @Test
    void logsTheResultOfASort() {
        server.check("SADD s 3 1 2\nSORT s DESC STORE out");
        assertLogged("SADD s 3 1 2\nMULTI\nDEL out\nRPUSH out 3 2 1\nEXEC");
    }

    @Test
    void logsOnlyChanges() {
        String changes = """
                RPUSH l 1
                SETBIT b 0 0
                BITFIELD b OVERFLOW FAIL INCRBY u2 64 9
                """;
        server.check(changes + """
                LPUSHX none a
                LPOP l 0
                LTRIM l 0 -1
                LREM l 0 2
                LINSERT l AFTER 2 3
                LMOVE none l LEFT LEFT
                SORT l
                SORT none STORE neither
                SETBIT b 1 0
                BITFIELD b GET u8 0 SET u8 0 0
                BITOP OR none neither
                """);
        assertLogged(changes);
    }

    private void assertLogged(String commands) {
        String expected = ("SELECT 0\n" + commands)
                .lines()
                .map(line -> Client.encode((Object[]) line.split(" ", -1)))
                .collect(Collectors.joining());
        assertThat(log).content(ISO_8859_1).isEqualTo(expected);
    }
}
