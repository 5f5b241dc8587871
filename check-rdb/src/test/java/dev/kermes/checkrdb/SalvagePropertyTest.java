package dev.kermes.checkrdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.checkrdb.Sample.SavedKey;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbDialect;
import dev.kermes.protocol.rdb.RdbKey;
import dev.kermes.protocol.rdb.RdbReader;
import dev.kermes.repair.snapshot.RecordCheck;
import dev.kermes.testkit.Outcome;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Whatever the damage, a salvage gives a valid file with every key that is not next to it, in its database; reports
 * the bytes of each key that it lacks, and hardly more; and names each wrong key that it keeps.
 */
class SalvagePropertyTest {
    private static final int ROUNDS = Integer.getInteger("kermes.rounds", 1);
    private static final int NEIGHBOURS = 3;
    private static final Pattern LOST = Pattern.compile("Lost: .*, offsets (\\d+) to (\\d+)");
    private static final Pattern REPEATED = Pattern.compile("key \"(.*)\" of database \\d+: it comes twice");
    private static final Pattern DOUBT = Pattern.compile("In doubt: .*, key (\".*\") of database");

    /** Records in hex. At the bar stands a string so long that the record ends at a sound key far beyond. */
    private static final List<String> SWALLOWERS = List.of(
            "f5|",
            "fa0161|",
            "fa|00",
            "f7 8182b6a985d6ad6803 05|00",
            "07 056b65793a78 8182b6a985d6ad6803 05|00",
            "00 056b65793a78|",
            "00|00",
            "01 056b65793a78 02 0161|",
            "04 056b65793a78 01 0161|",
            "10 056b65793a78|",
            "12 056b65793a78 01 01|",
            "fc 00d8c32cbb030000 00 056b65793a78|");

    enum Filling {
        NOISE,
        ZEROS,
        TEXT,
        OTHER_SNAPSHOT,
        OLDER_SNAPSHOT
    }

    private record Range(int start, int end) {}

    @TempDir
    Path folder;

    private final Random random = new Random(Long.getLong("kermes.seed", 16));
    private final List<Range> damage = new ArrayList<>();
    private Sample sample = new Sample(new byte[0], List.of(), 0);
    private byte[] file = {};
    private int version = Rdb.FUNCTION_VERSION;

    @ParameterizedTest
    @EnumSource
    void damageOfUpTo64KibInUpToThreePlaces(Filling filling) throws IOException {
        for (int round = 0; round < 2 * ROUNDS; round++) {
            sample = Sample.of("key:", 4000, 150, round % 2 == 0, random);
            damageInUpToThreePlaces(filling, source(filling, 4000, 150), 1);
        }
    }

    @ParameterizedTest
    @EnumSource
    void theSameInTheNewerFormats(Filling filling) throws IOException {
        for (int round = 0; round < 2 * ROUNDS; round++) {
            version = round % 2 == 0 ? Rdb.NEWEST_VERSION : Rdb.VALKEY_VERSION;
            sample = Sample.of(version, "key:", 1200, 150, false, random);
            damageInUpToThreePlaces(filling, source(filling, 1200, 150), 2);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {Rdb.NEWEST_VERSION, Rdb.VALKEY_VERSION})
    void withoutAHeaderTheRecordsTellTheDialect(int written) throws IOException {
        for (int round = 0; round < ROUNDS; round++) {
            sample = Sample.of(written, "key:", 300, 150, false, random);
            for (int length : new int[] {9, 20, 512, 4096}) {
                for (byte[] filling : List.of(noise(length), new byte[length])) {
                    begin();
                    overwrite(0, filling);
                    verify("the first " + length + " bytes", true);
                    assertThat(folder.resolve("out")).content(ISO_8859_1).startsWith(RdbDialect.header(written));
                }
            }
        }
    }

    @Test
    void keysOfAnotherSnapshotBetweenTwoGapsAreNamed() throws IOException {
        sample = Sample.of("key:", 2000, 150, false, random);
        begin();
        overwrite(100_000, noise(9000));
        overwrite(100_500, Arrays.copyOfRange(source(Filling.OTHER_SNAPSHOT, 500, 150), 10_000, 18_000));
        verify("a block in noise", true);
    }

    @Test
    void keysOfAnOlderSnapshotDisplaceNoneOfTheFilesOwn() throws IOException {
        sample = Sample.of("key:", 2000, 150, false, random);
        begin();
        overwrite(50_000, noise(9000));
        overwrite(50_500, Arrays.copyOfRange(source(Filling.OLDER_SNAPSHOT, 2000, 150), 150_000, 158_000));
        assertThat(verify("an older block in noise", true)).doesNotContain("comes twice");
    }

    @Test
    void noiseOfUpTo8Mib() throws IOException {
        sample = Sample.of("key:", 30_000, 1000, false, random);
        for (int round = 0; round < ROUNDS; round++) {
            for (int length = 128 << 10; length <= 8 << 20; length *= 4) {
                begin();
                int start = sample.secondSelect() + 1000 + random.nextInt(1 << 20);
                overwrite(start, noise(length));
                // Beyond 4 MB, a string is passed over unread.
                int lure = start + 1 + random.nextInt(length - 100);
                swallow("f5|", lure, sample.keyAt(file.length - 9000));
                verify("noise of " + length, true);
            }
        }
    }

    @Test
    void noRecordThatNoiseImitatesSwallowsKeys() throws IOException {
        sample = Sample.of("key:", 2000, 150, false, random);
        for (int round = 0; round < ROUNDS; round++) {
            for (String header : SWALLOWERS) {
                for (int place = 0; place < 4; place++) {
                    begin();
                    int start = sample.keyAt(40_000 + random.nextInt(40_000)).start();
                    int length = place == 0 ? 0 : 100 + random.nextInt(5000);
                    overwrite(start, noise(length));
                    int lure = start + (place < 2 ? 0 : place == 2 ? length / 2 : length);
                    swallow(header, lure, sample.keyAt(lure + 9000 + random.nextInt(50_000)));
                    if (random.nextBoolean()) {
                        overwrite(lure + 7000, noise(600));
                    }
                    verify(header + " in place " + place, header.endsWith("|"));
                }
            }
        }
    }

    @Test
    void norDoesASoundKeyWhoseLengthIsOverwritten() throws IOException {
        sample = Sample.of("key:", 2000, 150, true, random);
        for (int round = 0; round < 40 * ROUNDS; round++) {
            begin();
            SavedKey key = sample.keyAt(40_000 + random.nextInt(40_000));
            String header = switch (file[key.valueStart() - key.name().length() - 2]) {
                case 0 -> "|";
                case 1 -> "01|";
                default -> "01 0161|";
            };
            SavedKey target = sample.keyAt(key.end() + 1000 + random.nextInt(50_000));
            swallow(header, key.valueStart(), target);
            if (round % 2 == 0) {
                overwrite(target.start() + random.nextInt(2) * 5000, round % 4 == 0 ? noise(900) : new byte[900]);
            }
            verify("the length of " + key, true);
        }
    }

    @Test
    void aSelectAmidNoiseMovesNoKey() throws IOException {
        sample = Sample.of("key:", 2000, 150, false, random);
        begin();
        overwrite(40_000, noise(100_000));
        overwrite(139_000, hex("fe35 fb1000 00029192 0193"));
        verify("SELECT amid noise", true);
    }

    /** SELECT alone, with a size, and with a key; sizes; expiries; and end markers. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "fe05",
                "fe00",
                "fe2afb1000",
                "fe05fb1000 00056b65793a780176",
                "00056b65793a780176 fe05fb1000",
                "fb807fffffff00",
                "fc1027000000000000",
                "fd10270000",
                "ff0102030405060708",
                "ff0000000000000000 0000000000000000",
                "ff0102030405060708 2a330d0a"
            })
    void aShortRecordAtEitherEdgeMisleadsNoKey(String record) throws IOException {
        byte[] bytes = hex(record);
        for (int round = 0; round < 2 * ROUNDS; round++) {
            sample = Sample.of("key:", 2000, 150, round % 2 == 0, random);
            for (int place = 0; place < 4; place++) {
                begin();
                int edge = sample.keyAt(40_000 + random.nextInt(40_000)).start();
                int length = place < 2 ? 0 : 700;
                boolean begins = place % 2 == 0;
                overwrite(begins ? edge : edge - length, noise(length));
                overwrite(begins ? edge : edge - bytes.length, bytes);
                verify(record + " in place " + place, false);
            }
        }
    }

    private void damageInUpToThreePlaces(Filling filling, byte[] source, int step) throws IOException {
        for (int bits = 0; bits <= 16; bits += step) {
            begin();
            // Of several blocks of the same data, nothing tells which are the file's own.
            int mostPlaces = filling == Filling.OLDER_SNAPSHOT ? 1 : 3;
            for (int places = 1 + random.nextInt(mostPlaces); places > 0; places--) {
                int length = (1 << bits) - random.nextInt(1 + (1 << bits) / 2);
                int from = List.of(0, source.length - length, random.nextInt(source.length - length))
                        .get(Math.min(2, random.nextInt(6)));
                overwrite(random.nextInt(file.length - length), Arrays.copyOfRange(source, from, from + length));
            }
            // A change within a value cannot show beside other damage, nor can keys that join the file's own.
            boolean isSnapshot = filling == Filling.OTHER_SNAPSHOT || filling == Filling.OLDER_SNAPSHOT;
            verify(filling + " of 2^" + bits + " in version " + version, !isSnapshot && damage.size() == 1);
        }
    }

    private void begin() {
        file = sample.bytes().clone();
        damage.clear();
    }

    private void overwrite(int start, byte[] bytes) {
        System.arraycopy(bytes, 0, file, start, bytes.length);
        if (bytes.length > 0) {
            damage.add(new Range(start, start + bytes.length));
        }
    }

    private byte[] source(Filling filling, int keys, int valueBytes) throws IOException {
        return switch (filling) {
            case NOISE -> noise(1 << 17);
            case ZEROS -> new byte[1 << 17];
            case TEXT ->
                Slice.of("12:00:01 job 42 done,\n\tall is well\r\n*1\r\n$4\r\nPING\r\n".repeat(3000))
                        .toBytes();
            case OTHER_SNAPSHOT ->
                Sample.of(version, "other:", keys, valueBytes, false, random).bytes();
            case OLDER_SNAPSHOT ->
                Sample.of(version, "key:", keys, valueBytes, false, random).bytes();
        };
    }

    private byte[] noise(int length) {
        byte[] noise = new byte[length];
        random.nextBytes(noise);
        return noise;
    }

    private void swallow(String record, int start, SavedKey target) {
        byte[] before = hex(record.substring(0, record.indexOf('|')));
        byte[] after = hex(record.substring(record.indexOf('|') + 1));
        ByteBuffer header = ByteBuffer.allocate(before.length + 5).put(before).put((byte) 0x80);
        int stringEnd = target.start() - after.length;
        overwrite(start, header.putInt(stringEnd - start - header.capacity()).array());
        overwrite(stringEnd, after);
    }

    private static byte[] hex(String text) {
        return HexFormat.of().parseHex(text.replace(" ", ""));
    }

    /** Returns the report. */
    private String verify(String what, boolean namesWrongKeys) throws IOException {
        Path out = folder.resolve("out");
        Files.deleteIfExists(out);
        Outcome salvage = CheckRdbTest.run("--salvage", "--output", out, Files.write(folder.resolve("in"), file));
        String report = salvage.out();
        String story = what + " at " + damage + "\n" + report.substring(0, Math.min(report.length(), 3000));
        assertThat(salvage.status()).as("%s%s", story, salvage.err()).isZero();
        Outcome check = CheckRdbTest.run(out);
        assertThat(check.out()).as("%s", story).contains("The file is valid.").doesNotContain("databases\"");

        BitSet lost = new BitSet();
        LOST.matcher(report)
                .results()
                .forEach(range -> lost.set(Integer.parseInt(range.group(1)), Integer.parseInt(range.group(2))));
        Set<String> doubted =
                DOUBT.matcher(report).results().map(key -> key.group(1)).collect(Collectors.toSet());
        Set<String> repeated =
                REPEATED.matcher(report).results().map(key -> key.group(1)).collect(Collectors.toSet());
        BitSet near = new BitSet();
        BitSet touched = new BitSet();
        for (Range range : damage) {
            touched.set(range.start(), range.end());
            int first = sample.indexAt(range.start()) - NEIGHBOURS;
            int last = sample.indexAt(range.end()) + NEIGHBOURS;
            near.set(
                    first < 0 ? 0 : sample.keys().get(first).start(),
                    last < sample.keys().size() ? sample.keys().get(last).end() : file.length);
        }
        boolean hidesSelect = near.get(sample.secondSelect()) || near.get(0);
        Map<String, Slice> kept = read(out, hidesSelect);
        List<String> complaints = new ArrayList<>();
        for (SavedKey key : sample.keys()) {
            String name = (hidesSelect ? 0 : key.database()) + "\"" + key.name() + "\"";
            if (Slice.of(sample.bytes()).part(key.start(), key.end()).equals(kept.get(name))) {
                kept.remove(name);
            } else if (repeated.contains(key.name())) {
                // The damage holds a key of this name, and nothing tells which is right.
                near.set(key.start(), key.end());
            } else if (!near.get(key.start())) {
                complaints.add("lacks " + key);
            } else if (touched.get(key.start(), key.end()).isEmpty()
                    && lost.get(key.start(), key.end()).isEmpty()
                    && doubted.isEmpty()
                    && !report.contains("it may be any key")) {
                complaints.add("does not report " + key);
            }
        }
        if (namesWrongKeys && !report.contains("it may be any key")) {
            kept.keySet().stream()
                    .filter(name -> !doubted.contains(name.substring(1)))
                    .forEach(name -> complaints.add("does not name " + name));
        }
        lost.andNot(near);
        if (!lost.isEmpty()) {
            complaints.add("reports " + lost.cardinality() + " sound bytes as lost");
        }
        assertThat(complaints.stream().limit(5))
                .as("%d complaints after %s", complaints.size(), story)
                .isEmpty();
        return report;
    }

    /** The record of each key, by its database and quoted name. */
    private static Map<String, Slice> read(Path file, boolean ignoresDatabases) throws IOException {
        Slice bytes = Slice.of(Files.readAllBytes(file));
        RdbReader reader = RdbReader.open(FileWindow.of("out", bytes));
        Map<String, Slice> records = new HashMap<>();
        for (RecordCheck record = new RecordCheck(reader); record.next(); ) {
            RdbKey key = record.key();
            if (key != null) {
                String name = (ignoresDatabases ? 0 : key.database()) + RdbKey.show(key.name());
                records.put(name, bytes.part((int) key.start(), (int) reader.position()));
            }
        }
        return records;
    }
}
