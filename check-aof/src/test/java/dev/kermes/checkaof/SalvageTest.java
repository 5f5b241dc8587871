package dev.kermes.checkaof;

import static dev.kermes.testkit.Client.encode;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.aof.AofWriter;
import dev.kermes.protocol.rdb.FunctionRecords;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.RdbWriter;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.testkit.Outcome;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SalvageTest extends AofFixture {
    private static final String PHANTOMS = encode("SET", "phantom", "1").repeat(20);
    private static final String HOLE = "\0".repeat(512);

    /** A command, or a whole transaction, with the bytes that it takes. */
    private record Unit(int start, int end, List<String> commands) {}

    private final Random random = new Random(5);
    private final ByteQueue queue = new ByteQueue();
    private final List<Unit> units = new ArrayList<>();
    private String report = "";

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCutAtAnyOffsetIsFixedOrSalvagedToTheLastWholeUnit(boolean checkpoints) throws IOException {
        String log = log(checkpoints, 8, PHANTOMS.substring(0, 66));
        for (int cut = units.get(0).end(); cut <= log.length(); cut++) {
            List<String> expected = survivors(cut, log.length());
            assertThat(load(salvage(log.substring(0, cut))))
                    .as("cut at %d", cut)
                    .isEqualTo(expected);
            Path file = folder.resolve("log");
            assertThat(run("", "--fix", "--yes", file).status()).isZero();
            assertThat(load(read(file))).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHoleAnywhereCostsOnlyWhatItTouches(boolean checkpoints) throws IOException {
        for (String value :
                List.of(PHANTOMS, "a note\r\n" + PHANTOMS + "and more", PHANTOMS + "*2\r\n$3\r\nDEL\r\n$9\r\nab")) {
            String log = log(checkpoints, 120, value);
            for (int start = 0; start < log.length(); start += 29) {
                String damaged = overwrite(log, start, HOLE);
                if (!isInsideOneValue(log, start, value)) {
                    assertThat(load(salvage(damaged)))
                            .as("hole at %d: %s", start, report)
                            .isEqualTo(survivors(start, start + HOLE.length()));
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void afterRandomFlipsWhatIsCalledValidLoadsAndSoDoesASalvage(boolean checkpoints) throws IOException {
        String log = log(checkpoints, 120, PHANTOMS);
        for (int round = 0; round < 400; round++) {
            String damaged = log;
            for (int flips = 1 + random.nextInt(4); flips > 0; flips--) {
                damaged = overwrite(damaged, random.nextInt(log.length()), "" + (char) random.nextInt(256));
            }
            Outcome check = run("", write("log", damaged));
            assertThat(check.err()).isEmpty();
            if (check.status() == 0) {
                assertThat(load(damaged)).hasSameSizeAs(survivors(0, 0));
            }
            assertThat(load(salvage(damaged)))
                    .as(report)
                    .doesNotContain("0/phantom")
                    .hasSizeGreaterThan(20);
        }
    }

    @Test
    void aChecksumPointsOutTheOneCommandThatChanged() throws IOException {
        String log = log(true, 200, "v");
        int offset = log.indexOf("key77") + 3;
        assertThat(load(salvage(overwrite(log, offset, "X")))).isEqualTo(survivors(offset, offset + 1));
        assertThat(report).contains("the byte at offset " + offset + " has changed");
    }

    @Test
    void aLostSelectIsTakenFromACheckpointOrElseAdmitted() throws IOException {
        for (boolean checkpoints : List.of(true, false)) {
            AofWriter writer = new AofWriter(queue);
            writer.setCheckpoints(checkpoints);
            for (int i = 0; i < 60; i++) {
                writer.append(i < 30 ? 1 : 2, Slice.of(encode("SET", "key" + i, i)), 0);
            }
            writer.checkpoint();
            String log = drain();
            assertThat(load(salvage(overwrite(log, log.indexOf("key25"), HOLE))))
                    .endsWith(checkpoints ? "2/key59" : "1/key59");
            assertThat(report.contains("a lost SELECT")).isEqualTo(!checkpoints);
        }
    }

    @Test
    void twoHolesInOneTransactionLeaveNoPartOfIt() throws IOException {
        String inner = encode("INCR", "inner").repeat(200);
        String log = encode("DEL", "before") + encode("MULTI") + inner + encode("EXEC") + encode("DEL", "after");
        assertThat(load(salvage(overwrite(overwrite(log, 500, HOLE), 3000, HOLE))))
                .containsExactly("0/before", "0/after");
    }

    @Test
    void commandsSurviveAHoleAtEitherEndOfThePreamble() throws IOException {
        RdbWriter writer = new RdbWriter(queue);
        writer.header(9);
        for (int i = 0; i < 300; i++) {
            writer.key(RdbEncoding.STRING, Slice.of("saved" + i));
            writer.string(Slice.of("value"));
        }
        String snapshot = drain() + RdbWriter.trailer(null);
        String log = snapshot + log(false, 60, "v");
        for (int start : List.of(0, 1000, snapshot.length() - 256)) {
            assertThat(salvage(overwrite(log, start, HOLE)))
                    .startsWith("REDIS0009")
                    .contains("saved150", "key59");
            assertThat(run("", folder.resolve("out")).status()).isZero();
        }
    }

    @Test
    void commandsOrAnEndMarkerOverThePreambleHideNoLaterKeys() throws IOException {
        RdbWriter writer = new RdbWriter(queue);
        writer.header(9);
        for (int i = 0; i < 2000; i++) {
            writer.key(RdbEncoding.STRING, Slice.of("saved" + i));
            writer.string(Slice.of("value"));
        }
        String log = drain() + RdbWriter.trailer(null) + log(false, 60, "v");
        for (String damage : List.of(PHANTOMS.repeat(10), "\377checksum" + PHANTOMS + "!", "\377" + HOLE)) {
            assertThat(salvage(overwrite(log, log.indexOf("saved100") - 2, damage)))
                    .as(report)
                    .contains("saved90", "saved900", "saved1999", "key59")
                    .doesNotContain("phantom");
            assertThat(report).containsPattern("keeps 1\\d{3} keys");
        }
    }

    /** The lengths, of a key and of a value, end on a line break beyond the next checkpoint. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aChangedLengthSwallowsNoCommands(boolean checkpoints) throws IOException {
        AofWriter writer = new AofWriter(queue);
        writer.setCheckpoints(checkpoints);
        String key = "k".repeat(1000);
        String value = "v".repeat(1000);
        List<String> others = new ArrayList<>();
        for (int i = 0; i < 400; i++) {
            writer.append(0, Slice.of(i == 20 ? encode("SET", key, value) : encode("SET", "key" + i, i)), 0);
            others.add("0/key" + i);
        }
        others.remove(20);
        writer.checkpoint();
        String log = drain();
        int tried = 0;
        for (int body : List.of(log.indexOf(key), log.indexOf(value))) {
            for (int length = 3600; length < 10_000; length += 7) {
                String damaged = overwrite(log, body - 6, "" + length);
                if (!log.startsWith("\r\n", body + length)) {
                    continue;
                }
                boolean valid = run("", write("log", damaged)).status() == 0;
                assertThat(valid && checkpoints).as("length %d", length).isFalse();
                if (!valid) {
                    List<String> kept = load(salvage(damaged));
                    assertThat(kept).as("length %d: %s", length, report).isEqualTo(others);
                    tried++;
                }
            }
        }
        assertThat(tried).isGreaterThan(200);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLengthInNoiseSwallowsNoCommands(boolean checkpoints) throws IOException {
        String log = log(checkpoints, 400, "v");
        for (int round = 0; round < 100; round++) {
            byte[] noise = new byte[300];
            random.nextBytes(noise);
            int start = log.indexOf("key10\r") + round;
            String damage = "\1" + Slice.of(noise) + "$" + (1000 + random.nextInt(9000)) + "\r\n\1";
            assertThat(load(salvage(overwrite(log, start, damage))))
                    .as("noise at %d: %s", start, report)
                    .isEqualTo(survivors(start, start + damage.length()));
        }
    }

    @Test
    void aLibraryThatCannotLoadIsAFaultAndStaysBehind() throws IOException {
        String log = encode("DEL", "a") + encode("FUNCTION", "LOAD", "#!lua nam\3=a\nf()") + encode("DEL", "b");
        assertThat(run("", write("log", log)).out()).contains("function library", "The AOF is not valid.");
        assertThat(load(salvage(log))).containsExactly("0/a", "0/b");
    }

    @Test
    void aLibraryIsJudgedBesideThoseThatTheServerHasByThen() throws IOException {
        String register = "\nredis.register_function('f', function() return 1 end)";
        List<Slice> first = List.of(Slice.of("#!lua name=a" + register));
        new RdbWriter(queue).header(Rdb.FUNCTION_VERSION);
        FunctionRecords.write(first, queue);
        queue.add(RdbWriter.trailer(null));
        String select = encode("SELECT", 0);
        String loadFirst = encode("FUNCTION", "LOAD", first.get(0));
        String loadSecond = encode("FUNCTION", "LOAD", "REPLACE", "#!lua name=b" + register);
        String restoreFirst = encode("FUNCTION", "RESTORE", FunctionRecords.dump(first));
        for (String start : List.of(drain() + select, select + loadFirst, select + restoreFirst)) {
            for (String clash : List.of(loadFirst, loadSecond)) {
                String log = start + clash + encode("DEL", "k");
                assertThat(run("", write("log", log)).out()).contains("already exists", "The AOF is not valid.");
                assertThat(salvage(log)).isEqualTo(start + encode("DEL", "k"));
                for (String removal : List.of(encode("FUNCTION", "DELETE", "a"), encode("FUNCTION", "FLUSH"))) {
                    assertThat(run("", write("log", start + removal + clash)).status())
                            .isZero();
                }
            }
        }
    }

    /** Without checkpoints, nothing can show a hole that leaves a value's ends alone. */
    private static boolean isInsideOneValue(String log, int start, String value) {
        int offset = log.indexOf(value);
        return start >= offset && start + HOLE.length() <= offset + value.length();
    }

    private String log(boolean checkpoints, int count, String value) throws IOException {
        units.clear();
        AofWriter writer = new AofWriter(queue);
        writer.setCheckpoints(checkpoints);
        StringBuilder log = new StringBuilder();
        for (int i = 0; i < count; i++) {
            List<String> commands = new ArrayList<>();
            boolean transaction = i % 50 == 5;
            if (transaction) {
                writer.beginTransaction();
            }
            for (int n = transaction ? count / 4 : 1; n > 0; n--) {
                String key = "key" + i + (transaction ? "." + n : "");
                writer.append(0, Slice.of(encode("SET", key, i == count / 2 ? value : "v" + i)), 0);
                commands.add("0/" + key);
            }
            if (transaction) {
                writer.endTransaction();
            }
            String bytes = drain();
            int start = i == 0 ? bytes.indexOf("*3") : 0;
            int end = bytes.indexOf("#CP", start);
            units.add(new Unit(log.length() + start, log.length() + (end < 0 ? bytes.length() : end), commands));
            log.append(bytes);
        }
        writer.checkpoint();
        return log + drain();
    }

    private List<String> survivors(int start, int end) {
        return units.stream()
                .filter(unit -> unit.end() <= start || unit.start() >= end)
                .flatMap(unit -> unit.commands().stream())
                .toList();
    }

    private String salvage(String log) throws IOException {
        Path out = folder.resolve("out");
        Files.deleteIfExists(out);
        Outcome outcome = run("", "--salvage", "--output", out, write("log", log));
        report = outcome.out();
        assertThat(outcome.status()).as("%s", outcome).isZero();
        return read(out);
    }

    private String drain() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        queue.drainTo(bytes);
        return bytes.toString(ISO_8859_1);
    }
}
