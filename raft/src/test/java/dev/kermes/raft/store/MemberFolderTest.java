package dev.kermes.raft.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.protocol.files.DataLock;
import dev.kermes.server.log.Log;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.server.storage.RaftStorageMetadata;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A member with a snapshot at index 1, the entries 2 to 9 in two segments, and a vote in term 3. */
class MemberFolderTest {
    private static final String ADDRESS = "127.0.0.1:7001";
    private static final Logger RATIS = Logger.getLogger("org.apache.ratis");

    private final Checkpoint first = Checkpoint.first(List.of(), 0);

    @TempDir
    Path dir;

    private String id;

    @BeforeEach
    void makeAMember() throws IOException {
        RATIS.setLevel(Level.OFF);
        try (MemberFolder folder = open()) {
            id = folder.id;
            publish(folder, first);
            writeSegment("log_2-5", 2, 5);
            writeSegment("log_inprogress_6", 6, 9);
            folder.watermark().onSynced(9);
            Files.writeString(find("raft-meta"), "term=3\nvotedFor=b\n");
            folder.syncVote(RaftStorageMetadata.valueOf(3, RaftPeerId.valueOf("b")));
        }
    }

    @Test
    void keepsItsIdOnlyWithItsFolder() throws IOException {
        try (MemberFolder folder = open()) {
            assertThat(folder.id).isEqualTo(id);
            assertThat(folder.snapshot()).isEqualTo(first);
            assertThatThrownBy(this::open).isInstanceOf(DataLock.HeldException.class);
        }
        assertThatThrownBy(() -> MemberFolder.open(dir, "127.0.0.1:7002", log()))
                .hasMessageContaining("belongs to the member " + ADDRESS);
        Files.move(dir.resolve("raft"), dir.resolve("lost"));
        try (MemberFolder folder = open()) {
            assertThat(folder.id).isNotEqualTo(id);
            assertThat(folder.snapshot()).isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"member", "watermark", "snapshot-1.rdb", "raft-meta", "log_2-5", "log_inprogress_6"})
    void refusesToStartWithout(String name) throws IOException {
        Files.delete(find(name));
        assertRefused();
    }

    @ParameterizedTest
    @ValueSource(strings = {"member", "watermark", "log_2-5", "log_inprogress_6"})
    void refusesEachChangedByteAndEachCutOf(String name) throws IOException {
        Path file = find(name);
        byte[] whole = Files.readAllBytes(file);
        for (int i = 0; i < whole.length - 1; i++) {
            byte[] changed = whole.clone();
            changed[i] ^= 0x10;
            Files.write(file, changed);
            assertRefused();
            Files.write(file, Arrays.copyOf(whole, i));
            assertRefused();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"term=2\nvotedFor=b", "term=3\nvotedFor=", "term=3\nvotedFor=c", "term=x"})
    void refusesAForgottenVote(String metadata) throws IOException {
        Files.writeString(find("raft-meta"), metadata);
        assertRefused();
    }

    @Test
    void setsAsideAnEntryThatWasNeverSynced() throws IOException {
        Path segment = find("log_inprogress_6");
        byte[] whole = Files.readAllBytes(segment);
        Files.write(segment, new byte[] {6, 8, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0}, StandardOpenOption.APPEND);
        open().close();
        assertThat(segment).hasBinaryContent(whole);
        assertThat(find("log_inprogress_6." + whole.length + ".bak")).hasSize(12);
    }

    @Test
    void finishesATruncationThatACrashHasInterrupted() throws IOException {
        try (MemberFolder folder = open()) {
            folder.beforeTruncation(4);
        }
        Files.delete(find("log_inprogress_6"));
        writeSegment("log_2-5", 2, 3);
        open().close();
        assertThat(find("log_2-3")).exists();
    }

    @Test
    void dropsTheLogThatAnInstalledSnapshotHasOvertaken() throws IOException {
        try (MemberFolder folder = open()) {
            publish(folder, new Checkpoint(first.group(), 3, 20, 0, first.configuration()));
        }
        writeSegment("log_inprogress_21", 21, 22);
        open().close();
        try (Stream<Path> files = Files.list(find("current"))) {
            assertThat(files.map(file -> file.getFileName().toString()))
                    .containsExactlyInAnyOrder("raft-meta", "raft-meta.conf", "log_inprogress_21");
        }
    }

    private void assertRefused() {
        assertThatThrownBy(this::open).hasMessageContaining("damaged, so it must not vote");
    }

    private MemberFolder open() throws IOException {
        return MemberFolder.open(dir, ADDRESS, log());
    }

    private static Log log() {
        return new Log(line -> {}, InstantSource.system());
    }

    private static void publish(MemberFolder folder, Checkpoint checkpoint) throws IOException {
        folder.publish(Files.writeString(folder.newSnapshotFile(), "data"), checkpoint);
    }

    private void writeSegment(String name, long from, long to) throws IOException {
        File file = find("current").resolve(name).toFile();
        try (var out = new SegmentedRaftLogOutputStream(file, false, 4096, 4096, ByteBuffer.allocateDirect(4096))) {
            for (long index = from; index <= to; index++) {
                out.write(LogEntryProto.newBuilder().setTerm(3).setIndex(index).build());
            }
        }
    }

    private Path find(String name) throws IOException {
        try (Stream<Path> files = Files.walk(dir)) {
            return files.filter(file -> file.endsWith(name)).findAny().orElseThrow();
        }
    }
}
