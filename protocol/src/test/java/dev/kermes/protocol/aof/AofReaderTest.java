package dev.kermes.protocol.aof;

import static dev.kermes.testkit.Client.encode;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.aof.Verdict.Kind;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AofReaderTest {
    private static final String SET = encode("SET", "key", "value");
    private static final String MULTI = encode("MULTI");
    private static final String EXEC = encode("EXEC");

    private final ByteQueue queue = new ByteQueue();
    private final AofWriter writer = new AofWriter(queue);

    private record Reading(List<String> commands, Verdict verdict, List<String> notices) {}

    @Test
    void writerAddsSelectsTransactionsAndTimestamps() throws IOException {
        writer.setCheckpoints(false);
        writer.setTimestamps(true);
        writer.append(0, Slice.of(SET), 5000);
        writer.beginTransaction();
        writer.endTransaction();
        writer.beginTransaction();
        writer.append(0, Slice.of(SET), 6000);
        writer.append(40, Slice.of(SET), 7000);
        writer.endTransaction();
        assertThat(written())
                .isEqualTo("#TS:5\r\n" + encode("SELECT", 0) + SET + "#TS:6\r\n" + MULTI + SET + encode("SELECT", 40)
                        + SET + EXEC);
    }

    @Test
    void aCheckpointFollowsASecondAfterAWrite() throws IOException {
        writer.append(3, Slice.of(SET), 5000);
        writer.tick(5999);
        assertThat(written()).endsWith(SET);
        writer.tick(6000);
        assertThat(written()).matches("#CP:3:56:[0-9a-f]{8}\r\n");
        writer.tick(9000);
        assertThat(written()).isEmpty();
    }

    @Test
    void everyCutIsATornTailThatKeepsWholeTransactions() throws IOException {
        String log = sample(150);
        List<String> all = read(log).commands();
        for (int cut = 0; cut < log.length(); cut++) {
            for (String zeros : List.of("", "\0".repeat(700))) {
                Reading reading = read(log.substring(0, cut) + zeros);
                assertThat(reading.verdict().kind()).as("cut at %d", cut).isIn(Kind.CLEAN, Kind.TORN);
                assertThat(reading.commands())
                        .isEqualTo(all.subList(0, reading.commands().size()));
                assertThat(reading.commands().stream()
                                        .filter(c -> c.contains("pair"))
                                        .count()
                                % 2)
                        .isZero();
                Reading kept = read(log.substring(0, (int) reading.verdict().soundBytes()));
                assertThat(kept.verdict().kind()).isEqualTo(Kind.CLEAN);
                assertThat(kept.commands()).isEqualTo(reading.commands());
            }
        }
    }

    @Test
    void noChangedByteUnderACheckpointLoadsAsOtherData() throws IOException {
        String log = sample(150);
        List<String> all = read(log).commands();
        Random random = new Random(1);
        for (int at = 0; at < log.lastIndexOf('#'); at++) {
            char[] changed = log.toCharArray();
            changed[at] ^= (char) (1 << random.nextInt(8));
            Reading reading = read(new String(changed));
            if (reading.verdict().kind() == Kind.CLEAN || reading.verdict().kind() == Kind.TORN) {
                assertThat(reading.commands()).as("flip at %d", at).isEqualTo(all);
            }
        }
    }

    @Test
    void aLengthThatReachesPastTheEndIsDamageIfTheLogGoesOn() throws IOException {
        for (String value : List.of("value", SET.repeat(3))) {
            String damaged = encode("SET", "k", value).replaceFirst("\\$" + value.length(), "\\$99999");
            Verdict verdict = read(SET + damaged + SET + SET).verdict();
            assertThat(verdict.kind()).isEqualTo(Kind.DAMAGED);
            assertThat(verdict.offset()).isEqualTo(SET.length());
        }
    }

    @Test
    void aCutInsideAValueThatIsALogIsTorn() throws IOException {
        String log = SET + encode("SET", "k", sample(150));
        for (int cut = SET.length() + 1; cut < log.length(); cut += 3) {
            Verdict verdict = read(log.substring(0, cut)).verdict();
            assertThat(verdict.kind()).as("cut at %d", cut).isEqualTo(Kind.TORN);
            assertThat(verdict.soundBytes()).isEqualTo(SET.length());
        }
    }

    @Test
    void anEditByHandLoadsWithANotice() throws IOException {
        writer.append(0, Slice.of(SET), 0);
        writer.append(0, Slice.of(encode("FLUSHALL")), 0);
        writer.checkpoint();
        String log = written();
        for (String rest : List.of("", "\r\n")) {
            Reading reading = read("\357\273\277" + log.replace(encode("FLUSHALL"), rest));
            assertThat(reading.verdict().kind()).isEqualTo(Kind.CLEAN);
            assertThat(reading.commands()).containsExactly(encode("SELECT", 0), SET);
            assertThat(reading.notices()).singleElement().asString().contains("was edited");
        }
    }

    @Test
    void appendsAfterAnyWriterAndAcrossSwitches() throws IOException {
        for (boolean on : List.of(true, false, true)) {
            writer.setCheckpoints(on);
            writer.append(2, Slice.of(SET), 0);
        }
        Reading reading = read(SET + written() + sample(200));
        assertThat(reading.verdict().kind()).isEqualTo(Kind.CLEAN);
        assertThat(reading.notices()).isEmpty();
    }

    @Test
    void namesEachFault() throws IOException {
        assertFault(encode("NO\033PE"), Kind.UNKNOWN_COMMAND, "unknown command \"NO\\x1bPE\"");
        assertFault(encode("SET", "k"), Kind.DAMAGED, "wrong number of arguments for SET");
        assertFault(encode("SELECT", "x"), Kind.DAMAGED, "SELECT names no database");
        assertFault(EXEC, Kind.DAMAGED, "EXEC without MULTI");
        assertFault(MULTI + SET + MULTI + EXEC, Kind.DAMAGED, "MULTI without EXEC");
        assertFault(MULTI + SET, Kind.TORN, "the file ends inside a transaction");
        assertFault("#CP:0:1\r\n", Kind.DAMAGED, "a malformed checkpoint");
        assertFault("#a\0b\r\n", Kind.DAMAGED, "a zero byte in a # line");
        assertFault("#CP:0:1", Kind.TORN, "the file ends inside a # line");
        assertFault("\r\n", Kind.TORN, "the file ends in blank lines");
        assertFault("*0\r\n", Kind.DAMAGED, "a command with 0 arguments");
        assertFault("PING\r\n", Kind.DAMAGED, "expected a command, found \"P\"");
        assertFault("*2000000000\r\n$2000000000\r\n", Kind.TORN, "the file ends inside a command");
    }

    @Test
    void redisAndTheReaderLoadCommandsLargerThanTheWindow(@TempDir Path folder) throws IOException {
        String large = encode("SET", "large", "x".repeat(3 * FileWindow.SPAN));
        writer.beginTransaction();
        writer.append(0, Slice.of(large), 0);
        writer.append(0, Slice.of(large), 0);
        writer.endTransaction();
        String log = written() + sample(30_000);
        Path path = Files.writeString(folder.resolve("appendonly.aof"), log, ISO_8859_1);
        try (FileWindow file = FileWindow.open(path)) {
            Reading reading = read(file);
            assertThat(reading.verdict().kind()).isEqualTo(Kind.CLEAN);
            assertThat(reading.commands()).contains(large).isEqualTo(read(log).commands());
        }
        try (ServerProcess redis = ServerProcess.redis(folder, "--appendonly", "yes");
                Client client = redis.connect()) {
            assertThat(client.run("STRLEN large")).isEqualTo(":" + 3 * FileWindow.SPAN);
            assertThat(client.run("GET key:29991")).isEqualTo("\"29991\"");
        }
    }

    private static void assertFault(String tail, Kind kind, String reason) throws IOException {
        Reading reading = read(SET + tail);
        assertThat(reading.commands()).containsExactly(SET);
        assertThat(reading.verdict().kind()).isEqualTo(kind);
        assertThat(reading.verdict().reason()).isEqualTo(reason);
        assertThat(reading.verdict().soundBytes()).isEqualTo(SET.length());
    }

    private String sample(int count) throws IOException {
        AofWriter sample = new AofWriter(queue);
        sample.setTimestamps(true);
        for (int i = 0; i < count; i++) {
            if (i % 20 == 5) {
                sample.beginTransaction();
                sample.append(1, Slice.of(encode("INCR", "pair")), i * 50L);
                sample.append(2, Slice.of(encode("INCR", "pair")), i * 50L);
                sample.endTransaction();
            }
            sample.append(0, Slice.of(encode("SET", "key:" + i, i)), i * 50L);
        }
        sample.checkpoint();
        return written();
    }

    private String written() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        queue.drainTo(bytes);
        return bytes.toString(ISO_8859_1);
    }

    private static Reading read(String log) throws IOException {
        return read(FileWindow.of("log", Slice.of(log)));
    }

    private static Reading read(FileWindow file) throws IOException {
        AofReader reader = new AofReader(file, 0);
        List<String> commands = new ArrayList<>();
        while (reader.next()) {
            commands.add(reader.request().encoded(new Slice()).toString());
        }
        return new Reading(commands, reader.verdict(), reader.notices());
    }
}
