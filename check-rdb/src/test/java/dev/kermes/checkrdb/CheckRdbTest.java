package dev.kermes.checkrdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.RdbWriter;
import dev.kermes.protocol.rdb.bloom.BloomReader;
import dev.kermes.protocol.rdb.bloom.BloomShape;
import dev.kermes.repair.Streams;
import dev.kermes.repair.snapshot.SnapshotOutput;
import dev.kermes.testkit.Outcome;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckRdbTest {
    private static final String REGISTER = "redis.register_function('f', function() return 1 end)";

    @TempDir
    Path folder;

    private final Random random = new Random(6);
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final SnapshotOutput snapshot = new SnapshotOutput(bytes, Rdb.NEWEST_VERSION);
    /** The index of the sample's key that starts at each offset. */
    private final TreeMap<Integer, Integer> starts = new TreeMap<>();

    private String report = "";

    @Test
    void summarisesAndEscapes() throws IOException {
        snapshot.select(3);
        snapshot.writer().expiry(5);
        string("a\033b\377", "text");
        Path file = write(finish());
        assertThat(run(file).out())
                .containsPattern("3 +string +1 +1 +1 +20\n")
                .contains("\"a\\x1bb\\xff\"", "The checksum matches. The file is valid.");
        assertThat(run("--json", file).out()).contains("\"base64\" : \"YRti/w==\"", "\"valid\" : true");
        assertThat(export(file))
                .containsExactly(
                        "{\"database\":3,\"key\":{\"base64\":\"YRti/w==\"},\"type\":\"string\",\"expiresAtMs\":5,\"value\":\"text\"}");
    }

    @Test
    void aRepeatedKeyOrMemberIsAFault() throws IOException {
        string("twice", "1");
        string("twice", "2");
        collection(RdbEncoding.SET, "set", "m", "m");
        string("last", "3");
        byte[] file = finish();
        assertThat(run(write(file)).out()).contains("a key comes twice in database 0, in key \"twice\"");
        assertThat(salvage(file)).hasSize(2);
        assertThat(report).contains("the member \"m\" comes twice, in key \"set\"");
    }

    @Test
    void conversionNamesTheKeysThatCannotGo() throws IOException {
        RdbWriter writer = snapshot.writer();
        writer.key(RdbEncoding.HASH_EXPIRING, Slice.of("session"));
        writer.earliestFieldExpiry(4000);
        writer.count(1);
        writer.fieldExpiry(4000, 4000);
        List.of("f", "v").forEach(text -> writer.string(Slice.of(text)));
        Path file = write(finish());
        Outcome refused = run("--rdb-version", 11, "--output", folder.resolve("out"), file);
        assertThat(refused.status()).isOne();
        assertThat(refused.out()).contains("the field expiry in key \"session\" of database 0 needs RDB version 12");
        assertThat(folder).isDirectoryNotContaining("glob:**/out*");
        assertThat(run("--export", "resp", file).out()).contains("HSET", "HPEXPIREAT\r\n$7\r\nsession\r\n$4\r\n4000");
    }

    @Test
    void conversionDropsTheCountersOfANewerStream() throws IOException {
        String stream = "016b 00 00 0501 %s 01 0167 0501 %s 00 01 0163 1100000000000000 %s 00 ff";
        Path file = write(hex("0012", "15" + stream.formatted("0000 0401 07", "07", "2200000000000000")));
        for (String expected : List.of(
                "0010:13" + stream.formatted("0000 0401 07", "07", ""), "0009:0f" + stream.formatted("", "", ""))) {
            String version = expected.substring(0, 4);
            Path out = folder.resolve(version);
            assertThat(run("--rdb-version", Integer.parseInt(version), "--output", out, file)
                            .out())
                    .contains("dropped the newer counters of 1 stream");
            byte[] wanted = hex(version, expected.substring(5));
            assertThat(Files.readAllBytes(out)).startsWith(Arrays.copyOf(wanted, wanted.length - Rdb.CHECKSUM_BYTES));
        }
    }

    @Test
    void moduleDataIsNamedAndKeptAndAForeignFileLeftAlone() throws IOException {
        byte[] module = hex("0009", "07 016b 8182b6a985d6ad6803 05 0161 00 ff");
        Outcome check = run(write(module));
        assertThat(check.status()).isZero();
        assertThat(check.out())
                .contains("module types graphdata, which Kermes keeps whole")
                .containsPattern("0 +graphdata +1 ");
        assertThat(run("--salvage", "--output", folder.resolve("out"), write(module))
                        .status())
                .isZero();
        assertThat(folder.resolve("out")).hasBinaryContent(module);
        Outcome foreign = run("--salvage", "--output", folder.resolve("other"), write(hex("0018", "00 016b 0176 ff")));
        assertThat(foreign.status()).isOne();
        assertThat(foreign.out()).contains("RDB version 18");
    }

    @Test
    void aBloomFilterIsValidAndExportsAsChunks() throws IOException {
        bloom("seen", Slice.of("12345678"));
        Path file = write(finish());
        assertThat(run(file).out()).contains("The file is valid.");
        assertThat(export(file).get(0))
                .contains("\"type\":\"MBbloom--\"", "{\"cursor\":9,\"base64\":\"MTIzNDU2Nzg=\"}");
        assertThat(run("--export", "resp", file).out())
                .endsWith("BF.LOADCHUNK\r\n$4\r\nseen\r\n$1\r\n9\r\n$8\r\n12345678\r\n");
    }

    @Test
    void aCutAtAnyOffsetKeepsEveryWholeKey() throws IOException {
        byte[] file = sample(12);
        List<String> all = export(write(file));
        for (int cut = 0; cut < file.length; cut++) {
            byte[] damaged = Arrays.copyOf(file, cut);
            Outcome check = run(write(damaged));
            assertThat(check.status()).isOne();
            assertThat(check.err()).isEmpty();
            int whole = cut < starts.firstKey() ? 0 : starts.floorEntry(cut).getValue();
            if (whole > 0) {
                assertThat(salvage(damaged)).as("cut at %d: %s", cut, report).isEqualTo(all.subList(0, whole));
            }
        }
    }

    @Test
    void aHoleCostsWhatItTouchesAndAtMostAKeyOnEachSide() throws IOException {
        byte[] file = sample(300);
        List<String> all = export(write(file));
        for (int start = 0; start < file.length - 512; start += 41) {
            byte[] damaged = file.clone();
            Arrays.fill(damaged, start, start + 512, (byte) 0);
            int first = start < starts.firstKey() ? 0 : starts.floorEntry(start).getValue();
            int last = Math.min(all.size(), starts.floorEntry(start + 511).getValue() + 2);
            List<String> kept = salvage(damaged);
            assertThat(kept).as("hole at %d: %s", start, report).isSubsetOf(all);
            assertThat(kept.containsAll(all.subList(0, Math.max(0, first - 1)))
                            && kept.containsAll(all.subList(last, all.size())))
                    .as("hole at %d: %s", start, report)
                    .isTrue();
        }
    }

    @Test
    void randomBytesLeaveNoWrongKeyThatIsNotNamed() throws IOException {
        snapshot.select(0);
        snapshot.writer().databaseSize(300, 0);
        byte[] file = sample(300);
        List<String> all = export(write(file));
        byte[] noise = new byte[1024];
        for (int start = 100; start < file.length - 2 * noise.length; start += 17) {
            byte[] damaged = file.clone();
            random.nextBytes(noise);
            System.arraycopy(noise, 0, damaged, start, noise.length);
            List<String> kept = salvage(damaged);
            int touched = starts.subMap(start, start + noise.length).size() + 1;
            assertThat(kept).as("noise at %d: %s", start, report).hasSizeGreaterThan(all.size() - touched - 5);
            for (String key : kept) {
                if (!all.contains(key)) {
                    assertThat(report).as(key).contains("key \"" + key.split("\"", -1)[5] + "\" of database 0: ");
                }
            }
        }
    }

    @Test
    void randomBytesInsideAValuePutItsKeyInDoubt() throws IOException {
        snapshot.writer().setCompression(false);
        string("spoiled", "text ".repeat(2000));
        string("sound", "text ".repeat(2000));
        byte[] file = finish();
        byte[] noise = new byte[4096];
        random.nextBytes(noise);
        System.arraycopy(noise, 0, file, 1000, noise.length);
        salvage(file);
        assertThat(report).contains("key \"spoiled\" of database 0: its random", "keeps 2 keys (1 in doubt)");
    }

    @Test
    void aDamagedLengthThatEndsOnAKeySwallowsNone() throws IOException {
        snapshot.select(0);
        snapshot.writer().databaseSize(300, 0);
        for (int i = 100; i < 400; i++) {
            string("key:" + i, "value");
        }
        byte[] file = finish();
        String text = Slice.of(file).toString();
        int start = text.indexOf("key:110") + "key:110".length();
        int length = text.indexOf("key:300") - 2 - (start + 2);
        byte[] noise = new byte[1024];
        random.nextBytes(noise);
        noise[0] = (byte) (Rdb.LENGTH_14 + (length >> 8));
        noise[1] = (byte) length;
        System.arraycopy(noise, 0, file, start, noise.length);
        assertThat(salvage(file)).hasSizeGreaterThan(225).allMatch(key -> key.endsWith(":\"value\"}"));
    }

    @Test
    void functionsStreamsAndExpiringFieldsAreValid() throws IOException {
        String function = library("#!lua name=a\n" + REGISTER);
        String stream = "0f 0173 00 00 0000 00";
        String expiringField = "18 0168 a00f000000000000 01 01 0166 0176";
        Path file = write(hex("0012", function + stream + expiringField + "ff"));
        Outcome check = run(file);
        assertThat(check.status()).as("%s", check).isZero();
        assertThat(check.out()).contains("The file is valid.");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "#!f",
                "#!lua\n" + REGISTER,
                "#!js name=b\n" + REGISTER,
                "#!lua name=b-c\n" + REGISTER,
                "#!lua name=b name=c\n" + REGISTER,
                "#!lua name=b\n",
                "#!lua name=b\n\377\003" + REGISTER,
                "#!lua name=b\nif x then " + REGISTER,
                "#!lua name=b\nx = 'open\n" + REGISTER,
                "#!lua name=b\nall is well " + REGISTER,
                "#!lua name=b\nlocal = 1 redis.register_function('g', function() end)",
                "#!lua name=b\nredis.register_functoin('g', function() end)",
                "#!lua name=b\nredis.register_function{function_name='g', callback=tostring, flags={'no-such'}}",
                "#!lua name=b\nlocal unused = 1",
                "#!lua name=b\nlocal function deep() return 1 + deep() end deep()",
                "#!lua name=b\n" + REGISTER,
                "#!lua name=a\nredis.register_function('g', function() end)",
                "#!lua name=a\n" + REGISTER
            })
    void aLibraryThatCannotLoadIsAFaultAndStaysBehind(String code) throws IOException {
        String sound = library("#!lua name=a\n" + REGISTER);
        String keys = "fe00 fb0200 00 026b31 0176 00 026b32 0176 ff";
        byte[] file = hex("0010", sound + library(code) + keys);
        assertThat(run(write(file)).out()).contains("function library", "The file is not valid.");
        assertThat(salvage(file)).hasSize(3).first().asString().contains("#!lua name=a");
    }

    @Test
    void unusualLuaAndAVeryLongLibraryAreValid() throws IOException {
        String unusual = "#!LUA  \"NAME=a\"\r\n--[==[ ) \377 ]] ]==] local a, b = 1e-3, 'x\\\r\n\\'' -- \" end\r\n"
                + "local t = {[ [[k]] ] = \"\0\377\"} local c a = b repeat until #t ~= 0x1 " + REGISTER;
        String huge = library("#!lua name=b\n" + REGISTER.replace("'f'", "'g'") + " ".repeat(5 << 20));
        assertThat(run(write(hex("0010", library(unusual) + huge + "ff"))).status())
                .isZero();
        assertThat(run(write(hex("0010", library("x".repeat(5 << 20)) + "ff"))).out())
                .contains("a function library does not start with #!");
        assertThat(run(write(hex("0010", library("#!lua name=b\n" + REGISTER + " ".repeat(5 << 20) + ")") + "ff")))
                        .out())
                .contains("a function library does not load: ERR Error compiling function");
    }

    @Test
    void aLibraryThatNeedsMoreMemoryIsNoFault() throws IOException {
        String greedy = "#!lua name=a\nlocal s = 'x' s = s:rep(2e9) " + REGISTER;
        assertThat(run(write(hex("0010", library(greedy) + "ff"))).out())
                .contains("a function library needs more memory", "The file is valid.");
    }

    @Test
    void anEndMarkerBeforeZerosIsNotValid() throws IOException {
        byte[] file = sample(60);
        int start = starts.floorKey(file.length / 2);
        Arrays.fill(file, start, start + 40, (byte) 0);
        file[start] = (byte) Rdb.END;
        assertThat(run(write(file)).out()).contains("an end marker before the end", "The file is not valid.");
    }

    @Test
    void oneChangedByteIsNamedAndRestoredFromTheChecksum() throws IOException {
        byte[] file = sample(30);
        for (int round = 0; round < 200; round++) {
            byte[] damaged = file.clone();
            int offset = Rdb.HEADER_BYTES + random.nextInt(file.length - 2 * Rdb.HEADER_BYTES);
            damaged[offset] ^= (byte) (1 + random.nextInt(255));
            salvage(damaged);
            assertThat(report).contains("offset " + offset + ": the checksum shows that just this byte has changed");
            assertThat(folder.resolve("out")).hasBinaryContent(file);
        }
    }

    @Test
    void aFalseEndMarkerHidesNoKeys() throws IOException {
        byte[] file = sample(60);
        int start = starts.floorKey(file.length / 2);
        Arrays.fill(file, start, start + 3, (byte) Rdb.END);
        assertThat(salvage(file))
                .hasSizeGreaterThanOrEqualTo(57)
                .last()
                .asString()
                .contains("key:59");
    }

    @Test
    void withoutAChecksumWhatIsCalledValidCanBeReadAndSoCanASalvage() throws IOException {
        byte[] file = sample(60);
        Arrays.fill(file, file.length - Rdb.CHECKSUM_BYTES, file.length, (byte) 0);
        for (int round = 0; round < 400; round++) {
            byte[] damaged = file.clone();
            for (int flips = 1 + random.nextInt(4); flips > 0; flips--) {
                damaged[Rdb.HEADER_BYTES + random.nextInt(file.length - Rdb.HEADER_BYTES)] = (byte) random.nextInt();
            }
            Outcome check = run(write(damaged));
            assertThat(check.err()).isEmpty();
            assertThat(check.status() == 0 ? export(write(damaged)) : salvage(damaged))
                    .isNotEmpty();
        }
    }

    @Test
    void zerosThatAreDataSurviveAndASnapshotInsideAValueIsNotTaken() throws IOException {
        String inner = Slice.of(sample(60)).toString();
        bytes.reset();
        bytes.write(Slice.of("REDIS0012").toBytes());
        snapshot.writer().setCompression(false);
        string("bitmap", "\0".repeat(5000) + "x");
        string("holder", inner);
        for (int i = 0; i < 5; i++) {
            string("after" + i, "value");
        }
        byte[] file = finish();
        Arrays.fill(file, 5021, 5600, (byte) 0);
        assertThat(salvage(file)).hasSize(6).noneMatch(key -> key.contains("key:"));
    }

    private byte[] sample(int keys) throws IOException {
        snapshot.select(0);
        for (int i = 0; i < keys; i++) {
            RdbWriter writer = snapshot.writer();
            starts.put(bytes.size(), i);
            if (random.nextInt(3) == 0) {
                writer.expiry(4102444800000L + i);
            }
            byte[] noise = new byte[random.nextInt(40)];
            random.nextBytes(noise);
            switch (i % 4) {
                case 0 -> string("key:" + i, Slice.of(noise).toString());
                case 1 -> string("key:" + i, "ab".repeat(noise.length));
                case 2 -> collection(RdbEncoding.LIST, "key:" + i, "0", "", "text", "" + random.nextInt());
                default -> collection(RdbEncoding.HASH, "key:" + i, "count", "0", "name", "value");
            }
        }
        byte[] file = finish();
        starts.put(file.length - 1 - Rdb.CHECKSUM_BYTES, keys);
        return file;
    }

    private void string(String key, String value) throws IOException {
        snapshot.writer().key(RdbEncoding.STRING, Slice.of(key));
        snapshot.writer().string(Slice.of(value));
    }

    private void bloom(String key, Slice eightBytes) throws IOException {
        snapshot.writer().key(RdbEncoding.MODULE, Slice.of(key));
        var chunks = BloomReader.FORMAT.assembler().apply(snapshot.writer());
        chunks.add(BloomShape.of(2, 0.01, 2, true).header());
        chunks.add(eightBytes);
    }

    private void collection(RdbEncoding encoding, String key, String... strings) throws IOException {
        RdbWriter writer = snapshot.writer();
        writer.key(encoding, Slice.of(key));
        writer.count(encoding == RdbEncoding.HASH ? strings.length / 2 : strings.length);
        Stream.of(strings).forEach(text -> writer.string(Slice.of(text)));
    }

    private byte[] finish() throws IOException {
        snapshot.finish();
        return bytes.toByteArray();
    }

    private static String library(String code) {
        return "f580%08x".formatted(code.length())
                + HexFormat.of().formatHex(Slice.of(code).toBytes());
    }

    private static byte[] hex(String version, String body) {
        byte[] records = HexFormat.of().parseHex(body.replace(" ", "") + "00".repeat(Rdb.CHECKSUM_BYTES));
        return Slice.of(Rdb.MAGIC + version + Slice.of(records)).toBytes();
    }

    private Path write(byte[] content) throws IOException {
        return Files.write(folder.resolve("dump.rdb"), content);
    }

    private List<String> salvage(byte[] damaged) throws IOException {
        Path out = folder.resolve("out");
        Files.deleteIfExists(out);
        Outcome outcome = run("--salvage", "--output", out, write(damaged));
        report = outcome.out();
        assertThat(outcome.status()).as("%s", outcome).isZero();
        return export(out);
    }

    /** The JSON object of each key. */
    private static List<String> export(Path file) {
        Outcome outcome = run("--export", "json", file);
        assertThat(outcome.status()).as("%s", outcome).isZero();
        return List.of(outcome.out().substring(1, outcome.out().length() - 2).split(",\n"));
    }

    static Outcome run(Object... arguments) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        Main tool = new Main(new Streams(InputStream.nullInputStream(), out, new PrintStream(err), false));
        int status = tool.run(Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
        return new Outcome(status, out.toString(ISO_8859_1), err.toString(ISO_8859_1));
    }
}
