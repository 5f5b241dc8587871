package dev.kermes.protocol.aof;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.CodecProperties;
import dev.kermes.protocol.SeededProperty;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.aof.Manifest.Part;
import dev.kermes.protocol.aof.Verdict.Kind;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.testkit.Client;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** A log and a manifest read back as they were written. */
class AofPropertyTest extends CodecProperties {
    record Write(int database, String command) {}

    private record Reading(List<Write> writes, Verdict verdict, List<String> notices) {}

    @SeededProperty
    void aLogReadsBack(
            @ForAll("units") List<List<Write>> units, @ForAll boolean timestamps, @ForAll boolean checkpoints)
            throws IOException {
        Reading reading = read(write(units, timestamps, checkpoints));
        assertThat(reading.writes()).isEqualTo(writes(units));
        assertThat(reading.verdict().kind()).isEqualTo(Kind.CLEAN);
        assertThat(reading.notices()).isEmpty();
    }

    @SeededProperty
    void aCutLogGivesItsFirstUnitsWhole(
            @ForAll("units") List<List<Write>> units,
            @ForAll boolean checkpoints,
            @ForAll @IntRange(max = 1000) int perMille)
            throws IOException {
        Slice log = write(units, true, checkpoints);
        int cut = (int) ((long) log.length() * perMille / 1000);
        Reading reading = read(log.part(0, cut));
        assertThat(reading.verdict().kind()).isIn(Kind.CLEAN, Kind.TORN);
        List<List<Write>> beginnings = IntStream.rangeClosed(0, units.size())
                .mapToObj(count -> writes(units.subList(0, count)))
                .toList();
        assertThat(beginnings).contains(reading.writes());

        Reading repaired = read(log.part(0, (int) reading.verdict().soundBytes()));
        assertThat(repaired.verdict().kind()).isEqualTo(Kind.CLEAN);
        assertThat(repaired.writes()).isEqualTo(reading.writes());
    }

    @SeededProperty
    void aManifestReadsBack(@ForAll("manifest") Manifest manifest, @ForAll boolean crlf) throws IOException {
        String text = Slice.of(manifest.toBytes()).toString().replace("\n", crlf ? "\r\n" : "\n");
        assertThat(new ManifestParser(FileWindow.of("manifest", Slice.of(text))).parse())
                .isEqualTo(manifest);
    }

    /** A unit of several writes is a transaction. */
    @Provide
    Arbitrary<List<List<Write>>> units() {
        Arbitrary<Write> write = Combinators.combine(Arbitraries.of(0, 0, 1, 15, 16, 1000), word(), word())
                .as((database, key, value) -> new Write(database, Client.encode("SET", key, value)));
        return write.list().ofMinSize(1).ofMaxSize(3).list().ofMaxSize(8);
    }

    /** Names are ASCII, since others depend on the locale. */
    @Provide
    Arbitrary<Manifest> manifest() {
        Arbitrary<String> prefixes = Arbitraries.strings()
                .withCharRange('\1', '\177')
                .excludeChars('/', '\\')
                .ofMaxLength(20);
        Arbitrary<Long> sequences = Arbitraries.longs().between(1, Long.MAX_VALUE - 10);
        Arbitrary<Integer> counts = Arbitraries.integers().between(0, 3);
        return Combinators.combine(prefixes, sequences.injectNull(0.3), sequences, counts, counts)
                .as((prefix, base, first, old, more) -> new Manifest(
                        base == null ? null : Part.base(prefix, base, base % 2 == 0),
                        increments(prefix, first + old, 1 + more),
                        increments(prefix, first, old)));
    }

    private static List<Part> increments(String prefix, long first, int count) {
        return LongStream.range(first, first + count)
                .mapToObj(sequence -> Part.increment(prefix, sequence))
                .toList();
    }

    private static List<Write> writes(List<List<Write>> units) {
        return units.stream().flatMap(List::stream).toList();
    }

    private static Slice write(List<List<Write>> units, boolean timestamps, boolean checkpoints) {
        ByteQueue out = new ByteQueue();
        AofWriter writer = new AofWriter(out);
        writer.setTimestamps(timestamps);
        writer.setCheckpoints(checkpoints);
        long nowMs = 0;
        for (List<Write> unit : units) {
            if (unit.size() > 1) {
                writer.beginTransaction();
            }
            for (Write write : unit) {
                nowMs += 400;
                writer.append(write.database(), Slice.of(write.command()), nowMs);
                writer.tick(nowMs);
            }
            writer.endTransaction();
        }
        writer.checkpoint();
        return drain(out);
    }

    private static Reading read(Slice log) throws IOException {
        AofReader reader = new AofReader(FileWindow.of("log", log), 0);
        List<Write> writes = new ArrayList<>();
        int database = -1;
        while (reader.next()) {
            if (reader.request().argument(0).is("SELECT")) {
                database = Integer.parseInt(reader.request().argument(1).toString());
            } else {
                writes.add(new Write(
                        database, reader.request().encoded(new Slice()).toString()));
            }
        }
        return new Reading(writes, reader.verdict(), reader.notices());
    }
}
