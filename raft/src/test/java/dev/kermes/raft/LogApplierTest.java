package dev.kermes.raft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.raft.store.Checkpoint;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;

/** Which batches count. The entries are made by hand, as leaders that come and go would leave them. */
class LogApplierTest {
    private static final String LARGE = "x".repeat(BatchPart.LARGEST_BODY) + "y";

    private final List<String> run = new ArrayList<>();
    private final LogApplier applier =
            new LogApplier(Checkpoint.first(List.of(), 0), batch -> run.add(new String(batch, UTF_8)));

    @Test
    void aBatchMustFollowItsPredecessor() throws IOException {
        commit(2, parts(2, 0, 5, "a"));
        commit(2, parts(2, 7, 9, "ran on a batch that was lost"));
        commit(2, parts(2, 5, 8, "b"));
        assertThat(run).containsExactly("a", "b");
        assertThat(applier.position().number()).isEqualTo(8);
    }

    @Test
    void aBatchMustBeInTheTermInWhichItRan() throws IOException {
        commit(4, parts(2, 0, 5, "from a leader that was deposed and elected again"));
        assertThat(run).isEmpty();
        assertThat(applier.position().number()).isZero();
    }

    @Test
    void aLargeBatchRunsOnceItIsWholeAndNoSnapshotFallsInsideIt() throws IOException {
        List<byte[]> parts = parts(2, 0, 5, LARGE);
        CompletableFuture<Checkpoint> position = applier.positionOf(5);
        commit(2, parts.subList(0, 1));
        LogEntryProto change = commitConfiguration(2);
        assertThat(run).isEmpty();
        assertThat(applier.position().index()).isOne();
        assertThat(position).isNotDone();
        commit(2, parts.subList(1, 2));
        assertThat(run).containsExactly(LARGE);
        assertThat(position.join().index()).isEqualTo(4);
        assertThat(position.join().configuration()).isEqualTo(change);
    }

    @Test
    void halfABatchIsDroppedWithItsLeader() throws IOException {
        List<byte[]> parts = parts(2, 0, 5, LARGE);
        commit(2, parts.subList(0, 1));
        commitConfiguration(3);
        commit(3, parts.subList(1, 2));
        commit(3, parts(3, 0, 2, "a"));
        assertThat(run).containsExactly("a");
    }

    private static List<byte[]> parts(long term, long predecessor, long number, String text) {
        ByteQueue effects = new ByteQueue();
        effects.add(Slice.of(text));
        List<byte[]> entries = new ArrayList<>();
        for (BatchPart part = new BatchPart(term, predecessor, number, text.length(), 0);
                !effects.isEmpty();
                part = part.next(BatchPart.LARGEST_BODY)) {
            entries.add(part.write(effects));
        }
        return entries;
    }

    private void commit(long term, List<byte[]> entries) throws IOException {
        for (byte[] bytes : entries) {
            var body = StateMachineLogEntryProto.newBuilder().setLogData(ByteString.copyFrom(bytes));
            applier.take(next(term).setStateMachineLogEntry(body).build(), false);
        }
    }

    private LogEntryProto commitConfiguration(long term) throws IOException {
        LogEntryProto entry = next(term)
                .setConfigurationEntry(RaftConfigurationProto.getDefaultInstance())
                .build();
        applier.take(entry, false);
        return entry;
    }

    private LogEntryProto.Builder next(long term) {
        return LogEntryProto.newBuilder().setTerm(term).setIndex(applier.index() + 1);
    }
}
