package dev.kermes.checkaof;

import static dev.kermes.testkit.Client.encode;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.files.DataLock;
import dev.kermes.testkit.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class CommandLineTest extends AofFixture {
    private static final String A = encode("SET", "a", "1");
    private static final String B = encode("SET", "b", "2");
    private static final String TORN = "*3\r\n$3\r\nSE";

    @Test
    void aReportHasThePhrasesOfRedissTool() throws IOException {
        write("base", A);
        write("next", B);
        Path manifest = write("aof.manifest", "file base seq 1 type b\nfile next seq 1 type i\n");
        assertThat(run("", manifest).out())
                .containsSubsequence(
                        "Start checking Multi Part AOF",
                        "Start to check BASE AOF (RESP format)",
                        "BASE AOF base is valid",
                        "Start to check INCR files",
                        "INCR AOF next is valid",
                        "All AOF files and manifest are valid");
        write("next", B + TORN);
        assertThat(run("", "--fix", "--yes", manifest).out())
                .contains("size=37, ok_up_to=27, ok_up_to_line=8, diff=10", "Successfully truncated AOF")
                .doesNotContain("next is valid", "All AOF files");
    }

    @Test
    void aReportGivesTheFaultAndWhatEachRemedyKeeps() throws IOException {
        Path file = write("my log", A + "\0".repeat(30) + B + B);
        Outcome report = run("", file);
        assertThat(report.status()).isOne();
        assertThat(report.out())
                .contains("my log, offset 27: damage: expected a command, found \"\\x00\"")
                .contains("moves 84 bytes with 2 intact commands to a backup", "kermes-check-aof --fix '" + file + "'")
                .contains("a salvage keeps 3 commands, and loses 30 bytes", "--salvage --output salvaged.aof");
        assertThat(run("", "--json", file).out()).startsWith("{").contains("\"valid\" : false", "\"offset\" : 27");
    }

    @Test
    void fixAsksAndKeepsABackup() throws IOException {
        Path file = write("log", A + TORN);
        for (String no : List.of("", "\n", "n\n", "yikes\n")) {
            assertThat(run(no, "--fix", file).status()).isOne();
            assertThat(read(file)).isEqualTo(A + TORN);
        }
        assertThat(run("Y\r\n", "--fix", file).status()).isZero();
        assertThat(read(file)).isEqualTo(A);
        assertThat(read(folder.resolve("log.27.bak"))).isEqualTo(TORN);
    }

    @Test
    void aModulesCommandIsValidWithANotice() throws IOException {
        String good = A
                + encode("GRAPH.QUERY", "k", "$", "1")
                + encode("VADD", "v", "VALUES", 1, 1, "e")
                + encode("cluster", "flushslot", 5)
                + B;
        Path file = write("log", good + TORN);
        assertThat(run("", "--fix", "--yes", file).status()).isZero();
        assertThat(read(file)).isEqualTo(good);
        assertThat(run("", file).out())
                .contains("GRAPH.QUERY, CLUSTER FLUSHSLOT, which Kermes cannot load", "The AOF is valid");
        assertThat(run("", "--json", file).out()).contains("\"needsOtherServer\" : true");
    }

    @Test
    void fixCutsNothingBecauseOfADamagedName() throws IOException {
        String log = A + encode("LP.SH", "k", "1") + B;
        Path file = write("log", log);
        assertThat(run("", "--fix", "--yes", file).err()).contains("would throw away the good commands");
        assertThat(run("", "--fix", "--yes", write("log", log + TORN)).out()).contains("still holds a damaged command");
        assertThat(read(file)).isEqualTo(log);
    }

    @Test
    void aSalvageKeepsTheCommandsOfRedisButNotADamagedName() throws IOException {
        String library = "#!lua name=a\nredis.register_function('f', function() end)";
        String good = encode("SELECT", 40) + encode("FUNCTION", "LOAD", library) + encode("xadd", "s", "1-1", "f", "v");
        Path out = folder.resolve("out");
        assertThat(run("", "--salvage", "--output", out, write("log", good + encode("SEU", "a", 1) + B))
                        .out())
                .contains("unknown command \"SEU\"", "\"databases\" above 40");
        assertThat(read(out)).isEqualTo(good + B);
    }

    @Test
    void changesAreRefusedUnderAServerOrAnUnreadableSnapshot() throws IOException {
        for (String content : List.of("REDIS0099" + A, "VALKEY080" + A, "REDIS0009\0\5ab", "\0\0\0\0\0\0" + A)) {
            Path file = write("log", content);
            assertThat(run("", "--fix", "--yes", file).status()).isOne();
            assertThat(run("", "--truncate-to-timestamp", 5, file).status()).isOne();
            assertThat(read(file)).isEqualTo(content);
        }
        DataLock held = DataLock.onFolder(folder);
        try (held) {
            assertThat(run("", "--fix", "--yes", write("log", A + TORN)).err()).contains("In use by a running Kermes");
        }
    }

    @Test
    void onlyTheLastPartOfAFolderIsCut() throws IOException {
        write("aof.manifest", "file one seq 1 type i\r\nfile two seq 2 type i\r\n");
        write("one", encode("SELECT", 3) + A + TORN);
        assertThat(run("", folder).out()).contains("two, offset 0: the manifest lists this file, but it is missing");
        write("two", B);
        assertThat(run("", "--fix", "--yes", folder).err()).contains("two follows it");
        assertThat(run("", "--salvage", "--output", folder.resolve("out"), folder)
                        .status())
                .isZero();
        assertThat(load(read(folder.resolve("out")))).containsExactly("3/a", "0/b");
    }

    @Test
    void aTimestampInsideATransactionCutsBeforeIt() throws IOException {
        String early = "#TS:10\r\n" + A;
        Path file = write("log", early + encode("MULTI") + B + "#TS:11\r\n" + B + encode("EXEC") + TORN);
        assertThat(run("", "--truncate-to-timestamp", 9, file).err()).contains("nothing as old as 9");
        assertThat(run("", "--truncate-to-timestamp", 10, file).status()).isZero();
        assertThat(read(file)).isEqualTo(early);
    }

    @Test
    void dropsACommandByItsNameAlone() throws IOException {
        Path file = write("log", encode("SET", "FLUSHALL", encode("FLUSHALL")) + encode("flushall", "async") + B);
        Path out = folder.resolve("out");
        assertThat(run("", "--drop-command", "FlushAll", "--output", out, file).out())
                .contains("drops 1 command,");
        assertThat(load(read(out))).containsExactly("0/FLUSHALL", "0/b");
    }

    @Test
    void theOutputOverwritesNothing() throws IOException {
        Path file = write("log", A + TORN);
        Path dangling = Files.createSymbolicLink(folder.resolve("link"), folder.resolve("nowhere"));
        for (Path out : List.of(file, dangling, folder)) {
            assertThat(run("", "--salvage", "--output", out, file).err()).contains("overwrites nothing");
        }
        assertThat(run("", "--drop-command", "DEL", "--output", folder.resolve("out"), file)
                        .err())
                .contains("add --salvage");
        assertThat(folder).isDirectoryNotContaining("glob:**/out*");
    }

    @Test
    void listsCommandsWithOffsetsAndTimes() throws IOException {
        Path file = write("log", A + "#TS:60\r\n" + encode("SELECT", 2) + encode("DEL", "\033[2J"));
        assertThat(run("", "--list", file).out().lines().skip(1))
                .containsExactly(
                        "0\t-\t-\tdb0\tSET \"a\" \"1\"",
                        "35\t60\t1970-01-01T00:01:00Z\tdb2\tSELECT \"2\"",
                        "58\t60\t1970-01-01T00:01:00Z\tdb2\tDEL \"\\x1b[2J\"");
        assertThat(run("", "--list", "--json", file).out())
                .endsWith(
                        "\"offset\":58,\"timestamp\":60,\"database\":2,\"command\":[\"DEL\",\"\\u001B[2J\"],\"shortened\":false}]\n");
    }

    @Test
    void misuseIsOneLineAndStatusOne() throws IOException {
        Path file = write("log", A);
        for (Outcome outcome : List.of(
                run(""),
                run("", "--nope", file),
                run("", "--salvage", file),
                run("", "--fix", "--list", file),
                run("", folder))) {
            assertThat(outcome.status()).isOne();
            assertThat(outcome.err()).startsWith("kermes-check-aof: ").hasLineCount(1);
        }
        assertThat(run("", folder.resolve("absent")).err()).contains("absent: No such file or directory");
    }
}
