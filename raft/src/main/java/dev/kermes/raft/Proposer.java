package dev.kermes.raft;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.aof.AofWriter;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.raft.node.Node;
import dev.kermes.server.keyspace.Effects;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The leader's side, for one spell of leading: it gathers the effects into batches, submits those, and tells when replies
 * may leave.
 *
 * <p>Replies wait for the next step, which is a batch if anything was written and otherwise a round of
 * {@link ReadRounds}. A batch serves the reads before it too, since its commit proves that no other leader had written
 * before they ran.
 */
final class Proposer implements Effects.Feed {
    /** A {@code round} of 0 makes it a batch. It is done once that is confirmed, and all up to its number is committed. */
    private record Step(long ticket, long number, long round, int bytes) {}

    private static final Instant EPOCH = Instant.parse("2025-01-01T00:00:00Z");
    private static final long NUMBERS_PER_MS = 100;

    final long term;

    private final Node node;
    private final RaftSettings settings;
    private final ByteQueue open = new ByteQueue();
    private final ArrayDeque<Step> steps = new ArrayDeque<>();
    private int database = Effects.NO_DATABASE;

    /** It rises with each effect, token and batch. */
    private long counter;

    private long submittedNumber;
    private long lastTicket;
    private long releasedTicket;
    private boolean hasRead;
    private int batchesInFlight;
    private long bytesInFlight;
    private long takenBytes;
    private @Nullable String failure;

    /** The data is that after the batch {@code number}, and all tickets up to {@code ticket} are used. */
    Proposer(Node node, RaftSettings settings, long term, long number, long ticket) {
        this.node = node;
        this.settings = settings;
        this.term = term;
        counter = number;
        submittedNumber = number;
        lastTicket = ticket;
        releasedTicket = ticket;
    }

    /**
     * Where a new group begins to count, so that its tokens are above those of a group that it replaces. Lua turns a number
     * into text with 14 digits, which at this rate are enough until 2056.
     */
    static long firstNumber(Instant now) {
        return Math.max(0, Duration.between(EPOCH, now).toMillis()) * NUMBERS_PER_MS;
    }

    /** See {@link ReplyGate#ticket}. */
    long ticket() {
        return hasRead || hasWritten() ? lastTicket + 1 : lastTicket;
    }

    long releasedTicket() {
        return releasedTicket;
    }

    void onRead() {
        hasRead = true;
    }

    /** The reply waits for a batch with a higher number, and every later leader counts on from that. */
    long takeToken() {
        return ++counter;
    }

    /** The number of the last batch, if the data has not changed since. Otherwise it is -1. */
    long numberOfData() {
        return hasWritten() ? -1 : submittedNumber;
    }

    /** Whether the data has changes that may never be committed. */
    boolean isInDoubt() {
        return hasWritten() || batchesInFlight > 0;
    }

    boolean isIdle() {
        return ticket() == releasedTicket;
    }

    long uncommittedBytes() {
        return open.size() + bytesInFlight;
    }

    /** The bytes of all effects so far. */
    long takenBytes() {
        return takenBytes;
    }

    /** Why the log can no longer be brought in line with the data, or null. No further reply is released then. */
    @Nullable
    String failure() {
        return failure;
    }

    /**
     * Ends a step, if one is due. Call it between transactions. Each batch costs every member a sync, so unless this is
     * {@code urgent}, the next one grows until the last is committed.
     */
    void submit(boolean urgent) {
        if (failure != null) {
            return;
        }
        if (hasWritten() && (urgent || batchesInFlight == 0)) {
            submitBatch();
        } else if (hasRead && !hasWritten()) {
            addStep(node.rounds.request(), 0);
        }
    }

    /** All batches up to this number are committed. */
    void release(long committedNumber) {
        for (Step step = steps.peek(); step != null && step.number <= committedNumber; step = steps.peek()) {
            if (step.round == 0) {
                batchesInFlight--;
                bytesInFlight -= step.bytes;
            } else if (!node.isConfirmed(step.round, term)) {
                return;
            }
            releasedTicket = steps.remove().ticket;
        }
    }

    @Override
    public long offset() {
        return counter;
    }

    @Override
    public long room() {
        return failure != null ? -1 : settings.windowBytes - uncommittedBytes();
    }

    @Override
    public void append(int database, Slice command) {
        try {
            beginEffect(database);
            add(command);
        } catch (OutOfMemoryError e) {
            onGap();
        }
    }

    @Override
    public void append(int database, List<Slice> pieces) {
        try {
            beginEffect(database);
            pieces.forEach(this::add);
        } catch (OutOfMemoryError e) {
            onGap();
        }
    }

    @Override
    public void onGap() {
        fail("the Java heap (-Xmx) had no room for a write");
    }

    // A batch is applied as a whole, and ends only between transactions.

    @Override
    public void beginTransaction() {}

    @Override
    public void endTransaction() {}

    private boolean hasWritten() {
        return counter != submittedNumber;
    }

    private void beginEffect(int wanted) {
        counter++;
        if (wanted != database && wanted != Effects.NO_DATABASE) {
            database = wanted;
            add(AofWriter.select(wanted));
        }
    }

    /** Requests that are too large are refused, but a command's effects can be much larger than it is. */
    private void add(Slice bytes) {
        takenBytes += bytes.length();
        if (open.size() + bytes.length() > settings.windowBytes + 2 * settings.largestWrite) {
            fail("a command has changed more than " + 2 * settings.largestWrite + " bytes at once, which is too much"
                    + " for this Java heap (-Xmx)");
        }
        open.add(bytes);
    }

    private void submitBatch() {
        int bytes = (int) open.size();
        BatchPart part = new BatchPart(term, submittedNumber, ++counter, bytes, 0);
        try {
            do {
                byte[] entry = part.write(open);
                if (!node.submit(entry)) {
                    fail("it no longer leads");
                    return;
                }
                part = part.next(entry.length - BatchPart.HEADER_BYTES);
            } while (part.offset() < bytes);
        } catch (OutOfMemoryError e) {
            onGap();
            return;
        }
        database = Effects.NO_DATABASE;
        submittedNumber = counter;
        batchesInFlight++;
        bytesInFlight += bytes;
        addStep(0, bytes);
    }

    private void addStep(long round, int bytes) {
        hasRead = false;
        steps.add(new Step(++lastTicket, submittedNumber, round, bytes));
    }

    private void fail(String reason) {
        counter++;
        open.discard();
        failure = failure != null ? failure : reason;
    }
}
