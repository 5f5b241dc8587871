package dev.kermes.protocol.rdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.rdb.RdbFault.Kind;
import dev.kermes.protocol.resp.ByteQueue;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The encodings that the installed Redis may not write, and faults, spelled out byte by byte. */
class RdbReaderTest {
    /** "a", then 5. */
    private static final String ZIPLIST = "10 10000000 0d000000 0200 000161 03f6 ff";

    /** "a", 5, then the expiry 4000. */
    private static final String TRIPLE = "0f 0f000000 0300 816102 0501 cfa002 ff";

    private static final String ID_5_1 = "0000000000000005 0000000000000001";

    /** Remembers 3 ids for 60 seconds, and "p" has added 5-1 as "i". */
    private static final String PRODUCERS = "3c 03 01 0170 01 0169 0501 07 02";

    private record Sample(String header, String hex, String items) {
        Sample(String hex, String items) {
            this("REDIS0014", hex, items);
        }
    }

    static List<Sample> samples() {
        return List.of(
                new Sample("09 016b 08 01 0161 010178 00 ff", "[a=x]"),
                new Sample("0a 016b " + ZIPLIST, "[a, 5]"),
                new Sample("0c 016b " + ZIPLIST, "[a=5]"),
                new Sample("0d 016b " + ZIPLIST, "[a=5]"),
                new Sample("0e 016b 02 " + ZIPLIST + ZIPLIST, "[a, 5, a, 5]"),
                new Sample("12 016b 02 01 0178 02 " + TRIPLE, "[x, a, 5, 4000]"),
                new Sample("14 016b " + TRIPLE, "[4000, 5, a]"),
                new Sample("16 016b 01 4fa0 0161 0162", "[a=b@4000]"),
                new Sample("17 016b " + TRIPLE, "[a=5@4000]"),
                new Sample("18 016b a00f000000000000 02 03 0161 0162 00 0163 0164", "[a=b@4002, c=d]"),
                new Sample("19 016b a00f000000000000 " + TRIPLE, "[a=5@4000]"),
                new Sample(
                        "15 016b 00 00 0501 0000 0401 07 01 0167 0501 07 00 01 0163" + "00".repeat(16) + "00",
                        "[last 5-1 deleted 4-1 added 7, group g 5-1, consumer c]"),
                new Sample(
                        "1a 016b 00 00 0501 0000 0401 07 00" + PRODUCERS,
                        "[last 5-1 deleted 4-1 added 7, remembers 3 for 60, producer p, i=5-1, added 7 duplicates 2]"),
                new Sample(
                        "1b 016b 00 00 0501 0000 0401 07 01 0167 0501 07 01" + ID_5_1 + "00".repeat(8) + "01 00 01"
                                + ID_5_1 + "3c 03 00 00 00",
                        "[last 5-1 deleted 4-1 added 7, group g 5-1, released 5-1, remembers 3 for 60,"
                                + " added 0 duplicates 0]"),
                new Sample(
                        "1c 016b 05 01 02 00 00 0161 01 01 feffffffffffffff 02 02 000000000000f83f"
                                + "03 02 0000000000000040 81fffffffffffffffe 03 0162",
                        "[5 after 2, 0=a, 1=-2, 2=1.5, 3=2.0, 18446744073709551614=b]"),
                new Sample("REDIS0017", "00 016b 0161", "[a]"),
                new Sample(
                        "VALKEY080",
                        "f3 016a 01 05 09 16 016b 02 0161 0162 a00f000000000000 0163 0164 ffffffffffffffff",
                        "[a=b@4000, c=d]"),
                new Sample("f4 010203 02 0165 00 00 016b c1feff", "[-2]"));
    }

    @ParameterizedTest
    @MethodSource("samples")
    void readsEachEncoding(Sample sample) throws IOException {
        assertThat(read(file(sample.header(), sample.hex())).keys).hasToString("{0/k=" + sample.items() + "}");
    }

    @ParameterizedTest
    @MethodSource("samples")
    void anyCutOrChangedByteIsAFaultOrReads(Sample sample) {
        byte[] file = file(sample.header(), sample.hex());
        for (int at = 0; at < file.length; at++) {
            Slice cut = Slice.of(file).part(0, at);
            assertThatThrownBy(() -> Contents.of(FileWindow.of("f", cut))).isInstanceOf(RdbFault.class);
            for (int value = 0; value < 256; value++) {
                byte[] changed = file.clone();
                changed[at] = (byte) value;
                Throwable thrown = catchThrowable(() -> read(changed));
                assertThat(thrown == null || thrown instanceof RdbFault)
                        .as("%s", thrown)
                        .isTrue();
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "00 016b 807fffffff                | CUT         | reaches past the end of the file, in key \"k\"",
                "00 016b c3 02 807ffffff0 0061     | DAMAGED     | does not expand to its length",
                "00 016b c3 04 01 0061 0062        | DAMAGED     | does not expand to its length",
                "05 016b 01 0161 000000000000f87f  | DAMAGED     | a score is not a number",
                "0b 016b 0c 02000000 02000000 0200 0100 | DAMAGED | an intset is out of order",
                "10 016b " + TRIPLE + "            | DAMAGED     | a listpack lacks an entry",
                "07 016b 81 82b6a985d6ad6803 00    | UNSUPPORTED | the module type graphdata",
                "f7 81 82b6a985d6ad6803 0201 00    | UNSUPPORTED | the module type graphdata",
                "f3 01 08f5c428 0201 00 00 016b 0161 | UNSUPPORTED | the module type META-KMT1",
                "f3 08                             | DAMAGED     | an impossible number of classes",
                "f7 81 82b6a985d6ad6803 0203 00    | DAMAGED     | does not say when it is loaded",
                "1a 016b 00 00 0000 0000 0000 00 00 00 01 00 00 00 | DAMAGED | impossible limits",
                "1c 016b 00 00                     | DAMAGED     | an array has no elements",
                "1c 016b 02 00 01 00 0161 01 00 0162 | DAMAGED   | indexes are out of order",
                "1c 016b 01 00 01 04 0161          | DAMAGED     | an element of no known kind",
                "1d 016b                           | DAMAGED     | byte 29 starts no key",
                "08 016b                           | DAMAGED     | offset 9: byte 8 starts no key",
                "ff 0100000000000000               | CHECKSUM    | wrong checksum"
            })
    void namesEachFault(String hex, Kind kind, String message) {
        assertThatThrownBy(() -> read(file(hex)))
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        RdbFault.class, fault -> assertThat(fault.kind()).isEqualTo(kind));
    }

    @ParameterizedTest
    @CsvSource({
        "REDIS0015, 1d, type 29 of RDB version 15",
        "REDIS0017, f2, opcode 242 of RDB version 17",
        "VALKEY080, 18, byte 24 starts no key",
        "REDIS0012, f3, byte 243 starts no key"
    })
    void namesWhatAVersionHasThatIsNotKnown(String header, String hex, String message) {
        assertThatThrownBy(() -> read(file(header, hex))).hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource({"7fff", "00ffff"})
    void readsBothSpellingsOfABackLength(String backLength) throws IOException {
        int size = 6 + 16_383 + backLength.length() / 2 + 2 + 1;
        String listpack =
                "%08x 0200 f0 fa3f0000".formatted(Integer.reverseBytes(size)) + "78".repeat(16_378) + backLength;
        assertThat(read(file("14 016b 80%08x".formatted(size) + listpack + "0501 ff"))
                        .keys
                        .get("0/k"))
                .containsExactly("5", "x".repeat(16_378));
    }

    @ParameterizedTest
    @CsvSource({
        "REDIS0018, in RDB version 18",
        "REDIS0080, in RDB version 80",
        "VALKEY081, Valkey's RDB version 81",
        "REDIS00x9, expected an RDB header"
    })
    void namesAForeignHeader(String header, String message) {
        assertThatThrownBy(() -> read(Slice.of(header).toBytes())).hasMessageContaining(message);
    }

    @Test
    void aDumpHasTheOldestVersionThatHoldsIt() throws IOException {
        ByteQueue queue = new ByteQueue();
        RdbWriter writer = new RdbWriter(queue);
        writer.encoding(RdbEncoding.HASH_EXPIRING);
        writer.earliestFieldExpiry(4000);
        writer.count(1);
        writer.fieldExpiry(4002, 4000);
        writer.string(Slice.of("a"));
        writer.string(Slice.of("b"));
        Slice payload = Dump.finish(queue);
        assertThat(HexFormat.of().formatHex(payload.toBytes())).startsWith("18a00f000000000000010301610162" + "0c00");
        assertThat(Dump.hasValidFooter(payload)).isTrue();
        assertThat(Dump.hasValidFooter(payload.part(1, payload.length()))).isFalse();
        assertThat(Dump.hasValidFooter(Slice.of(payload.part(0, payload.length() - 8) + "\0".repeat(8))))
                .isTrue();
        Contents contents = new Contents();
        Dump.read(Slice.of("padding" + payload).part(7, 7 + payload.length()), contents);
        assertThat(contents.keys).hasToString("{0/=[a=b@4002]}");
    }

    private static byte[] file(String hex) {
        return file("REDIS0014", hex);
    }

    private static byte[] file(String header, String hex) {
        byte[] body = HexFormat.of().parseHex(hex.replace(" ", ""));
        return Slice.of(header + Slice.of(body) + RdbWriter.trailer(null)).toBytes();
    }

    private static Contents read(byte[] file) throws IOException {
        return Contents.of(FileWindow.of("f", Slice.of(file)));
    }
}
