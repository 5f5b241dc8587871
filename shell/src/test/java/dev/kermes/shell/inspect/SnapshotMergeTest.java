package dev.kermes.shell.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.HashSlot;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.rdb.FunctionRecords;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.RdbKey;
import dev.kermes.protocol.rdb.RdbReader;
import dev.kermes.protocol.rdb.RdbVisitor;
import dev.kermes.protocol.rdb.RdbWriter;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.shell.client.ServerEndpoint;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.cluster.PrimaryNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SnapshotMergeTest {
    private static final String LIBRARY = "#!lua name=shared\nreturn 1";

    @Test
    void keepsEachKeyAndLibraryOnce() throws IOException {
        List<String> warnings = new ArrayList<>();
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        long size = new SnapshotMerge(bytes -> whole.writeBytes(bytes.toBytes()), warnings::add)
                .write(List.of(
                        part(10, slots("a", "open"), slots(), LIBRARY, "a=1", "open=seen", "b=stray"),
                        part(12, slots("b"), slots("open"), LIBRARY, "b=2", "open=hidden", "{open}moved=3"),
                        part(10, slots("c"), slots(), LIBRARY + "0", "c=4"),
                        part(10, slots(), slots(), "#!lua name=other\nreturn 2")));

        List<String> found = new ArrayList<>();
        RdbReader reader = RdbReader.open(FileWindow.of("whole", Slice.of(whole.toByteArray())));
        RdbVisitor visitor = new RdbVisitor() {
            @Override
            public void onAux(Slice name, Slice value) {
                found.add(name.toString());
            }

            @Override
            public void onFunction(Slice code) {
                found.add(code.toString());
            }

            @Override
            public void onKey(RdbKey key) {
                found.add(key.name() + " until " + key.expiresAtMs());
            }

            @Override
            public void onString(Slice value) {
                found.add(value.toString());
            }
        };
        while (reader.next(visitor)) {
            assertThat(reader.database()).isZero();
        }
        assertThat(String.join(",", found))
                .isEqualTo("redis-ver," + LIBRARY + ",a until 7,1,open until 7,seen,b until 7,2,{open}moved until 7,3,"
                        + "c until 7,4,#!lua name=other\nreturn 2");
        assertThat(reader.isVerified()).isTrue();
        assertThat(reader.version()).isEqualTo(12);
        assertThat(size).isEqualTo(whole.size());
        assertThat(warnings).hasSize(2);
        assertThat(warnings.get(0)).contains("left out 1 keys");
        assertThat(warnings.get(1)).contains("library shared");
    }

    private static SnapshotMerge.Part part(int version, BitSet slots, BitSet importing, String library, String... pairs)
            throws IOException {
        ByteQueue queue = new ByteQueue();
        RdbWriter writer = new RdbWriter(queue);
        writer.header(version);
        writer.aux("redis-ver", "7.4.0");
        writer.aux("repl-offset", "5");
        FunctionRecords.write(List.of(Slice.of(library)), queue);
        writer.select(0);
        writer.databaseSize(pairs.length, pairs.length);
        for (String pair : pairs) {
            writer.expiry(7);
            writer.key(RdbEncoding.STRING, Slice.of(pair.substring(0, pair.indexOf('='))));
            writer.string(Slice.of(pair.substring(pair.indexOf('=') + 1)));
        }
        queue.add(RdbWriter.trailer(null));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        queue.drainTo(bytes);
        Target target = new Target(new ServerEndpoint("127.0.0.1", 1, "", false, 0, null), null, Target.FIRST_DATABASE);
        return new SnapshotMerge.Part(
                new PrimaryNode(target, slots, importing, slots()),
                FileWindow.of("part", Slice.of(bytes.toByteArray())));
    }

    private static BitSet slots(String... keys) {
        BitSet slots = new BitSet();
        Stream.of(keys).forEach(key -> slots.set(HashSlot.of(Slice.of(key))));
        return slots;
    }
}
