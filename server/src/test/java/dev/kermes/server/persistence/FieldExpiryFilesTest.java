package dev.kermes.server.persistence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.Dump;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The deadlines of fields in the log, in snapshots and in DUMP payloads. */
class FieldExpiryFilesTest {
    private static final String LARGE =
            IntStream.range(0, 2000).mapToObj(i -> " f" + i + " " + i).collect(Collectors.joining());

    private final Path dir;

    @AutoClose
    private final TestServer server;

    FieldExpiryFilesTest(@TempDir Path dir) {
        this.dir = dir;
        server = new TestServer("--dir", dir.toString(), "--appendonly", "yes", "--aof-checksums", "no");
    }

    @Test
    void logsAbsoluteTimesInTheOldestCommandsThatCanSayThem() {
        server.check("""
                HSETEX h FNX FIELDS 4 a 1 b 2 c 3 d 4
                HEXPIRE h 1 NX FIELDS 2 a none
                HEXPIRE h 1 NX FIELDS 1 a
                HINCRBYFLOAT h a 1
                HSETEX h KEEPTTL FIELDS 2 a 5 b 6
                HGETEX h PX 5 FIELDS 2 b c
                HGETEX h PERSIST FIELDS 2 c d
                HGETEX h FIELDS 1 a
                HGETDEL h FIELDS 1 c
                HEXPIRE h 0 FIELDS 1 d
                """);
        server.advanceMs(6);
        server.awaitInfo("expired_subkeys", 2);
        String expected = """
                SELECT 0
                HSET h a 1 b 2 c 3 d 4
                HPEXPIREAT h 1900000001000 NX FIELDS 1 a
                MULTI
                HSET h a 2
                HPEXPIREAT h 1900000001000 FIELDS 1 a
                EXEC
                MULTI
                HSET h a 5 b 6
                HPEXPIREAT h 1900000001000 FIELDS 1 a
                EXEC
                HPEXPIREAT h 1900000000005 FIELDS 2 b c
                HPERSIST h FIELDS 1 c
                HDEL h c
                HDEL h d
                HDEL h b
                """;
        assertThat(dir.resolve("appendonlydir/appendonly.aof.1.incr.aof"))
                .content(ISO_8859_1)
                .isEqualTo(expected.lines()
                        .map(line -> Client.encode((Object[]) line.split(" ", -1)))
                        .collect(Collectors.joining()));
    }

    @Test
    void aLongKeyIsLoggedOnceForTheFieldsThatExpireTogether() {
        String key = "k".repeat(1000);
        server.check("HSETEX " + key + " PX 2 FIELDS 1 b 2\nHSETEX " + key + " PX 1 FIELDS 1 a 1");
        server.advanceMs(6);
        server.awaitInfo("expired_subkeys", 2);
        assertThat(dir.resolve("appendonlydir/appendonly.aof.1.incr.aof"))
                .content(ISO_8859_1)
                .endsWith(Client.encode("HDEL", key, "a", "b"));
    }

    @Test
    void nothingExpiresWhileTheLogIsReplayed() {
        server.check("HSETEX h PX 5 FIELDS 2 a 1 b 2\nHINCRBY h a 1\nHPERSIST h FIELDS 1 a");
        server.check("DEBUG SET-ACTIVE-EXPIRE 0");
        server.advanceMs(1000);
        server.check("DEBUG LOADAOF\nHGETALL h -> [\"a\", \"2\"]\nDEBUG SET-ACTIVE-EXPIRE 1");
        server.awaitInfo("expired_subkeys", 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"DEBUG RELOAD", "yes", "no"})
    void deadlinesComeBackFromASnapshotAndStillExpire(String way) {
        server.check("HSET small f1 1 f2 2 f3 3\nHSET large" + LARGE);
        for (String key : new String[] {"small", "large"}) {
            server.check("HPEXPIRE %s 70 FIELDS 1 f1\nHPEXPIRE %s 9999999999 FIELDS 1 f2".formatted(key, key));
        }
        String digest = server.run("DEBUG DIGEST");
        if (way.startsWith("DEBUG")) {
            server.check(way);
        } else {
            server.check("CONFIG SET aof-use-rdb-preamble " + way + "\nBGREWRITEAOF");
            server.awaitInfo("aof_rewrites", 1);
            server.awaitInfo("aof_rewrite_in_progress", 0);
            server.check("DEBUG LOADAOF");
        }
        server.check("""
                DEBUG DIGEST -> %s
                HPTTL small FIELDS 3 f1 f2 f3 -> [:70, :9999999999, :-1]
                HPTTL large FIELDS 3 f1 f2 f3 -> [:70, :9999999999, :-1]
                """.formatted(digest));
        server.advanceMs(71);
        server.awaitInfo("expired_subkeys", 2);
    }

    @Test
    void writesVersion12OnlyWhileSomeFieldHasADeadline() {
        server.check("HSETEX h EX 5 FIELDS 1 a 1\nSAVE");
        assertThat(dir.resolve("dump.rdb")).content(ISO_8859_1).startsWith("REDIS0012");
        assertThat(server.client().call("DUMP", "h").text()).startsWith("\030").contains("\014\0");
        server.check("HPERSIST h FIELDS 1 a\nSAVE");
        assertThat(dir.resolve("dump.rdb")).content(ISO_8859_1).startsWith("REDIS0009");
        assertThat(server.client().call("DUMP", "h").text()).startsWith("\004").contains("\011\0");
    }

    /** Field a expires at 2^41 ms, and b never. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "16 02 810000020000000000 0161 0178 00 0162 0179",
                "17 1f 1f000000 0600 816102 817802 f4000000000002000009 816202 817902 0001 ff",
                "18 0000000000020000 02 01 0161 0178 00 0162 0179",
                "19 0000000000020000 1f 1f000000 0600 816102 817802 f4000000000002000009 816202 817902 0001 ff"
            })
    void restoresEachEncodingOfRedis(String hex) {
        restore(hex);
        server.check("""
                DEBUG LOADAOF
                HGETALL h -> ["a", "x", "b", "y"]
                HPEXPIRETIME h FIELDS 2 a b -> [:2199023255552, :-1]
                """);
    }

    @Test
    void aDeadlineBeyondWhatACommandCanSetSurvivesARewrite() {
        restore("18 0000000000800000 01 01 0161 0178");
        server.check("CONFIG SET aof-use-rdb-preamble no\nBGREWRITEAOF");
        server.awaitInfo("aof_rewrites", 1);
        server.awaitInfo("aof_rewrite_in_progress", 0);
        server.check("DEBUG LOADAOF\nHPEXPIRETIME h FIELDS 1 a -> [:70368744177663]");
    }

    @Test
    void fieldsExpireOnTimeInALargeHashThatASnapshotStillNeeds() {
        server.check("DEBUG POPULATE 50\nHSETEX large PX 5 FIELDS 2000" + LARGE);
        server.check("CONFIG SET rdb-key-save-delay 100000000\nBGSAVE");
        server.advanceMs(6);
        server.check("HGET large f1 -> nil\nHLEN large -> :0\nHRANDFIELD large -> nil");
        server.awaitInfo("expired_subkeys", 2000);
        assertThat(server.client().info("rdb_bgsave_in_progress")).isEqualTo("1");
    }

    private void restore(String hex) {
        ByteQueue value = new ByteQueue();
        value.add(Slice.of(HexFormat.of().parseHex(hex.replace(" ", ""))));
        assertThat(server.client().call("RESTORE", "h", 0, Dump.finish(value).toString()))
                .hasToString("+OK");
    }
}
