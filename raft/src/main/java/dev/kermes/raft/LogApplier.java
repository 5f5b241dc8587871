package dev.kermes.raft;

import dev.kermes.raft.store.Checkpoint;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.jspecify.annotations.Nullable;

/**
 * Reads the committed entries in order, and decides which batches count. One does if its entries are in the term in
 * which it ran, and if it follows the last one that counted. So what a deposed leader still submits changes nothing, in
 * whatever term it lands. Every member decides alike, from the log alone.
 */
final class LogApplier {
    /** Takes a batch that counts. */
    interface Target {
        void run(byte[] batch) throws IOException;
    }

    private final Target target;

    /** The last place between batches. */
    private Checkpoint position;

    private LogEntryProto configuration;
    private long index;
    private long term;
    private long readBytes;

    // The batch of which only some parts have come.
    private @Nullable BatchPart expected;
    private byte @Nullable [] gathered;

    private long awaitedNumber;
    private @Nullable CompletableFuture<Checkpoint> awaited;

    LogApplier(Checkpoint start, Target target) {
        this.target = target;
        position = start;
        configuration = start.configuration();
        index = start.index();
        term = start.term();
    }

    /** That of the last entry that it has taken. */
    long index() {
        return index;
    }

    long term() {
        return term;
    }

    Checkpoint position() {
        return position;
    }

    long readBytes() {
        return readBytes;
    }

    /** The place of a batch, once it has counted. Only the last call is answered. */
    CompletableFuture<Checkpoint> positionOf(long number) {
        awaitedNumber = number;
        CompletableFuture<Checkpoint> result = new CompletableFuture<>();
        awaited = result;
        answerIfDue();
        return result;
    }

    /** Takes the next entry. A batch has {@code alreadyRun} if it is this member's own, as leader. */
    void take(LogEntryProto entry, boolean alreadyRun) throws IOException {
        if (entry.getTerm() != term) {
            expected = null; // Its leader is gone.
        }
        index = entry.getIndex();
        term = entry.getTerm();
        readBytes += entry.getSerializedSize();
        long number = position.number();
        if (entry.hasConfigurationEntry()) {
            configuration = entry;
        } else if (entry.hasStateMachineLogEntry()) {
            ByteBuffer bytes = entry.getStateMachineLogEntry().getLogData().asReadOnlyByteBuffer();
            BatchPart part = BatchPart.read(bytes);
            number = takePart(part, bytes, alreadyRun) ? part.number() : number;
        }
        if (expected == null) {
            gathered = null;
            position = new Checkpoint(position.group(), term, index, number, configuration);
            answerIfDue();
        }
    }

    /** Returns whether it completes a batch that counts. */
    private boolean takePart(BatchPart part, ByteBuffer body, boolean alreadyRun) throws IOException {
        boolean begins = part.offset() == 0 && part.term() == term && part.predecessor() == position.number();
        if (!begins && !part.equals(expected)) {
            expected = null;
            return false;
        }
        int count = body.remaining();
        if (begins) {
            gathered = alreadyRun ? null : new byte[part.batchBytes()];
        }
        if (gathered != null) {
            body.get(gathered, part.offset(), count);
        }
        expected = part.offset() + count < part.batchBytes() ? part.next(count) : null;
        if (expected == null && gathered != null) {
            target.run(gathered);
        }
        return expected == null;
    }

    private void answerIfDue() {
        if (awaited != null && position.number() == awaitedNumber) {
            awaited.complete(position);
            awaited = null;
        }
    }
}
