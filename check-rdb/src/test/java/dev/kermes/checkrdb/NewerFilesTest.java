package dev.kermes.checkrdb;

import static dev.kermes.checkrdb.CheckRdbTest.run;
import static dev.kermes.testkit.Client.encode;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.Dump;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.RdbWriter;
import dev.kermes.repair.snapshot.SnapshotOutput;
import dev.kermes.testkit.Outcome;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The files of Redis 8.8 and Valkey 9.1. The first has two modules that add aux data and key metadata, and the second
 * is a node of a cluster.
 */
class NewerFilesTest {
    private static final String REDIS = "redis-8.8.rdb";
    private static final String VALKEY = "valkey-9.1.rdb";
    private static final String KEY = "\0\1k\1v";
    private static final String IMPORT = "\363(" + "0123456789".repeat(4) + "\1\5\7";

    @TempDir
    Path folder;

    @Test
    void bothAreValidAndTheModulesAreNamed() throws IOException {
        assertThat(succeed(write(stored(REDIS))))
                .contains("RDB version 14", "9 keys", "META-KMT1", "test__rdb", "The checksum matches")
                .containsPattern("0 +vectorset +1 ")
                .containsPattern("0 +array +4 +\\d+ +\"array\"");
        assertThat(succeed(write(stored(VALKEY)))).contains("Valkey's RDB version 80", "5 keys", "The file is valid");
    }

    @Test
    void jsonHasEveryNewPart() throws IOException {
        assertThat(json(write(stored(REDIS))))
                .contains(
                        "{'index':9,'value':'1.5'},{'index':18446744073709551614,'value':'last'}]}",
                        "'type':'array','insertIndex':1,'value':[{'index':0,'value':'x'}",
                        "'pending':['1-1']}],'released':['2-1']}]",
                        "'idempotenceSeconds':86400,'idempotenceMaxSize':50,'producers':[{'name':'p1','produced':"
                                + "[{'idempotentId':'i1','id':'4102444800000-1'}",
                        "'key':'tagged','type':'list','expiresAtMs':4102444800000,'metadata':{'base64':'8w",
                        "'type':'vectorset','value':[{'cursor':1,'base64':'AAAA",
                        "{'type':'module-aux','module':'test__rdb','afterKeys':true,'value':[{'base64':");
    }

    @Test
    void respRestoresWhatNoCommandCanBuild() throws IOException {
        Outcome export = run("--export", "resp", write(stored(REDIS)));
        assertThat(export.err()).contains("lacks the aux data of the module type test__rdb");
        assertThat(export.out())
                .contains(
                        encode("ARMSET", "ring", 0, "x", 1, "y") + encode("ARSEEK", "ring", 2),
                        encode("XNACK", "released", "g", "FAIL", "IDS", 1, "2-1", "RETRYCOUNT", 1, "FORCE"),
                        encode("XCFGSET", "produced", "IDMP-DURATION", 86400, "IDMP-MAXSIZE", 50)
                                + encode("XIDMPRECORD", "produced", "p1", "i1", "4102444800000-1"),
                        encode("PEXPIREAT", "tagged", 4102444800000L))
                .containsOnlyOnce("XCFGSET")
                // The placeholder for a deleted entry that a producer has named.
                .contains("$7\r\ndeleted\r\n")
                .doesNotContain("RPUSH");
        Matcher restore = Pattern.compile("RESTORE\r\n.*\r\n(.*)\r\n\\$1\r\n0\r\n\\$(\\d+)\r\n")
                .matcher(export.out());
        assertThat(restore.results().map(command -> {
                    int end = command.end() + Integer.parseInt(command.group(2));
                    Slice payload = Slice.of(export.out().substring(command.end(), end));
                    assertThat(Dump.hasValidFooter(payload)).isTrue();
                    return command.group(1) + " " + Dump.version(payload);
                }))
                .containsExactlyInAnyOrder("vectors 9", "tagged 13");
    }

    @Test
    void aConversionGoesToTheOtherFamilyAndBack() throws IOException {
        Path valkeys = write(stored(VALKEY));
        for (int version : new int[] {12, 13, 14}) {
            Path redis = convert(valkeys, version);
            assertThat(json(redis)).isEqualTo(json(valkeys)).contains("'value':'1','expiresAtMs':4102444800000");
            assertThat(json(convert(redis, 80))).isEqualTo(json(valkeys));
        }
        assertThat(refusal(valkeys, 11)).contains("field expiry in key \"fields\"", "12, or Valkey's 80");
        Path newest = write(stored(REDIS));
        assertThat(json(convert(newest, 14))).isEqualTo(json(newest));
    }

    @Test
    void whatATargetCannotHoldIsNamed() throws IOException {
        Path file = write(stored(REDIS));
        assertThat(refusal(file, 80))
                .contains("array in key \"ring\"", "XNACK released in key \"released\"", "metadata in key \"tagged\"")
                .contains("dropped the producers' ids and their limits from key \"produced\"")
                .doesNotContain("\"plain\"", "\"vectors\"", "\"fields\"");
        assertThat(refusal(file, 13)).contains("\"ring\"", "\"released\"").doesNotContain("\"tagged\"", "\"produced\"");
        assertThat(run("--rdb-version", 15, "--output", folder.resolve("no"), file)
                        .err())
                .contains("6 to 14, or 80");
    }

    @Test
    void typesCanBeLeftOut() throws IOException {
        Path file = write(stored(REDIS));
        Path out = freePath();
        String options = "--drop-type=vectorset --drop-type=TEST__RDB --drop-type=META-KMT1 --drop-type=other --output";
        assertThat(succeed((Object[]) (options + " " + out + " " + file).split(" ", -1)))
                .contains("key \"vectors\" of database 0, of the type vectorset", "metadata of key \"tagged\"")
                .contains("nothing of the type other was dropped");
        assertThat(succeed(out)).contains("RDB version 14", "8 keys").doesNotContain("module");
        assertThat(json(out)).contains("'key':'tagged','type':'list','expiresAtMs':4102444800000,'value':['a','b']");
        Path valkeys = freePath();
        succeed("--drop-type=array", "--drop-type=stream", "--rdb-version=80", "--output", valkeys, out);
        assertThat(succeed(valkeys)).contains("version 80", "3 keys");
    }

    @Test
    void aSlotImportIsKeptOnlyInValkeysDialect() throws IOException {
        Path file = write(snapshot(80, IMPORT + "\376\0" + KEY + "\0\2k2\1v"));
        assertThat(succeed(file)).contains("was importing 3 slots, from slot 5 on");
        String range = "{'type':'slot-import','firstSlot':5,'lastSlot':7}";
        assertThat(json(convert(file, 80))).contains(range);
        assertThat(json(convert(file, 14))).doesNotContain("slot-import").contains("'key':'k'");
        byte[] headless = Files.readAllBytes(file);
        Arrays.fill(headless, 0, Rdb.HEADER_BYTES, (byte) 0);
        assertThat(json(salvage(headless))).contains(range, "'key':'k2'");
    }

    @ParameterizedTest
    @ValueSource(ints = {15, 16, 17})
    void aLaterVersionIsValidUnlessItHasAnUnknownType(int version) throws IOException {
        assertThat(succeed(write(snapshot(version, KEY)))).contains("RDB version " + version, "The file is valid");
        for (String unknown : List.of("type 33:\41", "opcode 242:\362")) {
            String[] parts = unknown.split(":", -1);
            Path file = write(snapshot(version, KEY + parts[1] + "\1u\1v"));
            Outcome check = run(file);
            assertThat(check.status()).isOne();
            assertThat(check.out())
                    .contains(parts[0] + " of RDB version " + version, "may be sound")
                    .doesNotContain("not valid", "damage", "salvage");
            assertThat(run("--salvage", "--output", folder.resolve("no"), file).err())
                    .contains("does not know");
        }
        byte[] damaged = snapshot(version, KEY + "\0\1u\1v");
        damaged[Rdb.HEADER_BYTES] = 33;
        assertThat(run(write(damaged)).out()).contains("just this byte has changed", "not valid");
    }

    @ParameterizedTest
    @ValueSource(strings = {REDIS, VALKEY})
    void aLostHeaderOrAnyOneByteOfItCostsNothing(String name) throws IOException {
        String whole = json(write(stored(name)));
        byte[] headless = stored(name);
        Arrays.fill(headless, 0, Rdb.HEADER_BYTES, (byte) '?');
        assertThat(json(salvage(headless))).isEqualTo(whole);
        for (int at = 0; at < Rdb.HEADER_BYTES; at++) {
            byte[] changed = stored(name);
            changed[at] = '9';
            assertThat(salvage(changed)).hasBinaryContent(stored(name));
        }
    }

    @Test
    void gzipIsReadInEveryMode() throws IOException {
        Sample sample = Sample.of(14, "key:", 400, 150, false, new Random(1));
        Path plain = write(sample.bytes());
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
            out.write(sample.bytes());
        }
        byte[] packed = bytes.toByteArray();
        assertThat(succeed(write(packed))).contains("400 keys", "is gzip");
        assertThat(json(convert(write(packed), 14))).isEqualTo(json(plain));
        assertThat(run("--export", "resp", write(packed)).out())
                .isEqualTo(run("--export", "resp", plain).out());

        byte[] withoutTrailer = Arrays.copyOf(packed, packed.length - 3);
        assertThat(run(write(withoutTrailer)).out()).contains("the gzip data is truncated", "not valid");
        assertThat(salvage(withoutTrailer)).hasBinaryContent(sample.bytes());
        String half = json(salvage(Arrays.copyOf(packed, packed.length / 2)));
        assertThat(half).contains("'key:150'");
        assertThat(json(plain)).startsWith(half.substring(0, half.length() - 2));
        Arrays.fill(packed, packed.length / 2, packed.length / 2 + 40, (byte) 0x55);
        assertThat(run(write(packed)).out()).contains("the gzip data is damaged", "in doubt");
        assertThat(json(salvage(packed))).contains("'key:150'").doesNotContain("'key:399'");
    }

    private static byte[] stored(String name) throws IOException {
        try (InputStream in = Objects.requireNonNull(NewerFilesTest.class.getResourceAsStream(name))) {
            return in.readAllBytes();
        }
    }

    @Test
    void aSalvageTellsTheFieldsOfAHashWithDeadlinesFromKeys() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        SnapshotOutput out = new SnapshotOutput(bytes, Rdb.NEWEST_VERSION);
        out.select(0);
        for (int i = 0; i < 2000; i++) {
            RdbWriter writer = out.writer();
            writer.key(i == 1000 ? RdbEncoding.HASH_EXPIRING : RdbEncoding.STRING, Slice.of("key:" + i));
            if (i != 1000) {
                writer.string(Slice.of("value"));
                continue;
            }
            writer.earliestFieldExpiry(1L << 42);
            writer.count(1000);
            for (int field = 0; field < 1000; field++) {
                writer.fieldExpiry(field % 100 == 0 ? (1L << 42) + field * 512L : Rdb.NONE, 1L << 42);
                writer.string(Slice.of("field:" + field));
                writer.string(Slice.of(field % 2 == 0 ? "ab".repeat(field % 90) : String.valueOf(field * field)));
            }
        }
        out.finish();
        String sound = bytes.toString(ISO_8859_1);

        assertThat(json(salvage(withHole(sound, "key:500"))))
                .contains("'key':'key:1000','type':'hash'", "'field':'field:999'")
                .doesNotContain("'key':'field:");

        Path damaged = write(withHole(sound, "field:950"));
        Path salvaged = freePath();
        String report = succeed("--json", "--salvage", "--output", salvaged, damaged);
        String kept = json(salvaged);
        assertThat(kept).contains("'key':'key:1001'");
        assertThat(report).doesNotContain("key:1002");
        assertThat(Pattern.compile("'key':'(field:\\d+)'").matcher(kept).results())
                .allSatisfy(field -> assertThat(report).contains(field.group(1)));
    }

    private static byte[] withHole(String file, String place) {
        byte[] bytes = file.getBytes(ISO_8859_1);
        Arrays.fill(bytes, file.indexOf(place), file.indexOf(place) + 512, (byte) 0);
        return bytes;
    }

    private static byte[] snapshot(int version, String records) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        SnapshotOutput out = new SnapshotOutput(bytes, version);
        out.writer().raw(Slice.of(records.getBytes(ISO_8859_1)));
        out.finish();
        return bytes.toByteArray();
    }

    private Path freePath() {
        return folder.resolve("file" + folder.toFile().list().length);
    }

    private Path write(byte[] content) throws IOException {
        return Files.write(freePath(), content);
    }

    private Path convert(Path file, int version) {
        Path out = freePath();
        succeed("--rdb-version", version, "--output", out, file);
        return out;
    }

    private String refusal(Path file, int version) {
        Path out = freePath();
        Outcome outcome = run("--rdb-version", version, "--output", out, file);
        assertThat(outcome.status()).isOne();
        assertThat(out).doesNotExist();
        return outcome.out();
    }

    private Path salvage(byte[] damaged) throws IOException {
        Path in = write(damaged);
        Path out = freePath();
        succeed("--salvage", "--output", out, in);
        return out;
    }

    private static String json(Path file) {
        return succeed("--export", "json", file).replace('"', '\'');
    }

    private static String succeed(Object... arguments) {
        Outcome outcome = run(arguments);
        assertThat(outcome.status()).as("%s", outcome).isZero();
        return outcome.out();
    }
}
