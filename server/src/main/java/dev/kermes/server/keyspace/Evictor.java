package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;
import java.util.function.LongConsumer;

/**
 * Keeps the data within {@code maxmemory} and the process's budget. It frees garbage first, and evicts keys only when
 * there is none.
 */
/*
 * No call works for longer than one slice of time. Writers are held to a ceiling, which is normally the limit. When the
 * limit is lowered, the ceiling starts at the memory in use, and upkeep brings it down; meanwhile each command pays only
 * for what the one before it added. A debt too large for one slice raises the ceiling too, but only a little above the
 * limit. Beyond that, writers wait for upkeep, so that none can outrun it.
 */
public final class Evictor implements Upkeep {
    private enum Outcome {
        DONE,
        /** More can be freed, but not in this slice. */
        UNFINISHED,
        /** More can be freed once a snapshot, or the feed of effects, has moved on. */
        BLOCKED,
        EXHAUSTED
    }

    private static final long UNSET = -1;
    private static final long NEVER = Long.MIN_VALUE;
    private static final long PLACE_KEPT_MS = 60_000;
    private static final int MOVES_PER_CLOCK_READING = 16;

    // A step of compaction is owed for so many evictions, where a large entry counts as several.
    private static final int OWED_PER_STEP = 32;
    private static final int OWED_BYTES = 2048;

    private final Keyspace keyspace;
    private final Memory memory;
    private final Compactor compactor;
    private final LongConsumer onSlice;
    private final EvictionPool pool;
    private final Entry view;

    private long maxmemory;
    private boolean idle;
    private long limit = Long.MAX_VALUE;
    private long ceiling = UNSET;
    private long sliceNs;
    private long compactionOwed;
    private long keptPlace;
    private long refusedAtMs;

    /** A command has used up a slice since the last step, so that the next need not try. */
    private boolean behind;

    private long exceededSinceMs = NEVER;

    /** {@code onSlice} hears how many nanoseconds each slice of work took. */
    public Evictor(Keyspace keyspace, Compactor compactor, LongConsumer onSlice) {
        this.keyspace = keyspace;
        this.compactor = compactor;
        this.onSlice = onSlice;
        memory = keyspace.memory();
        pool = new EvictionPool(keyspace);
        view = keyspace.newView();
    }

    /** Zero is no limit but the budget. */
    public void setMaxmemory(long bytes) {
        maxmemory = bytes;
        updateLimit();
        ceiling = UNSET;
    }

    private void updateLimit() {
        long budgetLimit = policy().evicts() ? memory.evictionLevel() : Long.MAX_VALUE;
        limit = idle ? Long.MAX_VALUE : maxmemory == 0 ? budgetLimit : Math.min(maxmemory, budgetLimit);
    }

    /** A replica leaves eviction to its primary, and so has no limit but the budget. */
    public void setIdle(boolean idle) {
        this.idle = idle;
        setMaxmemory(maxmemory);
    }

    public EvictionPolicy policy() {
        return pool.policy();
    }

    public void setPolicy(EvictionPolicy policy) {
        pool.setPolicy(policy);
        keyspace.usage().follow(policy);
        setMaxmemory(maxmemory);
    }

    public void setSamples(long samples) {
        pool.samples = (int) samples;
    }

    /** A slice is half a millisecond at 10, 15% longer for each step above, and endless at 100. */
    public void setTenacity(long tenacity) {
        sliceNs = tenacity == 100
                ? Long.MAX_VALUE
                : (long) (50_000 * Math.min(tenacity, 10) * Math.pow(1.15, Math.max(tenacity - 10.0, 0)));
    }

    /** The bytes above which keys are evicted or writes refused. */
    public long limit() {
        return limit;
    }

    /** About how many bytes of old or flushed data a snapshot keeps. They do not count against the limit. */
    public long heldBytes() {
        return keyspace.writes.heldBytes();
    }

    /** How long memory has been above the limit, or 0. */
    public long exceededMs() {
        return exceededSinceMs == NEVER ? 0 : Math.max(0, keyspace.nowMs() - exceededSinceMs);
    }

    /** A quick test: unless this is true, a command that adds so many bytes needs nothing else from here. */
    public boolean isTight(long bytes) {
        return memory.used() + bytes > limit || !memory.hasPlaceFor(bytes);
    }

    /**
     * Frees memory before a command that adds about so many bytes. Returns false if such a command should wait for a later
     * turn. Inside a transaction or script, during a load and during a pause, it frees nothing.
     */
    public boolean makeRoom(long bytes) {
        if (!mayEvict()) {
            return !keyspace.context().areWritesPaused() || !policy().evicts();
        }
        if (ceiling == UNSET) {
            step();
        }
        long wanted = isTooLarge(bytes) ? 0 : bytes;
        Outcome outcome = behind && !fits(ceiling, wanted) ? Outcome.UNFINISHED : free(ceiling, wanted);
        if (outcome == Outcome.DONE || outcome == Outcome.EXHAUSTED) {
            return true;
        }
        if (counted() - limit <= limit / 16 && fits(counted(), wanted)) {
            ceiling = counted();
            return true;
        }
        behind = true;
        return false;
    }

    /** Whether a command that adds about so many bytes must be refused. It frees garbage, and evicts nothing. */
    public boolean isFull(long bytes) {
        if (isTooLarge(bytes)) {
            return true;
        }
        while (counted() > Math.max(limit, ceiling) || !memory.hasRoomFor(bytes)) {
            if (!keyspace.lazyFreer().step()) {
                return true;
            }
        }
        return false;
    }

    /** As {@link #isFull}, for a command that nothing has been evicted for, and that has not waited for a snapshot. */
    public boolean cannotFit(long bytes) {
        return (policy().evicts() || heldBytes() > 0) ? isTooLarge(bytes) : isFull(bytes);
    }

    /** As {@link #isFull}, but the budget does not count. */
    public boolean isOverMaxmemory() {
        return maxmemory > 0 && counted() > maxmemory && isFull(0);
    }

    @Override
    public boolean step() {
        keyspace.tick(); // Once a turn, so that keys are told apart by when they were used.
        behind = false;
        memory.updateBudget();
        updateLimit();
        if (!mayEvict()) {
            return false;
        }
        if (ceiling == UNSET) {
            ceiling = Long.MAX_VALUE;
        }
        long place = placeToKeep();
        Outcome outcome = counted() > limit || (place > 0 && !fits(limit, place)) ? free(limit, place) : Outcome.DONE;
        ceiling = outcome == Outcome.EXHAUSTED ? limit : Math.max(limit, Math.min(ceiling, counted()));
        if (counted() <= limit) {
            keyspace.counters().exceededMs += exceededMs();
            exceededSinceMs = NEVER;
        } else if (exceededSinceMs == NEVER) {
            exceededSinceMs = keyspace.nowMs();
        }
        return outcome == Outcome.UNFINISHED;
    }

    /**
     * A small request can need a large block, and find the free pages scattered. A cache then keeps a place of that size
     * for a while, or it would refuse such requests for ever with memory to spare.
     */
    private long placeToKeep() {
        long refused = memory.takeRefused();
        if (keyspace.nowMs() - refusedAtMs > PLACE_KEPT_MS) {
            keptPlace = 0;
        }
        if (refused > 0 && refused <= memory.budget() / 16) {
            keptPlace = Math.max(keptPlace, refused);
            refusedAtMs = keyspace.nowMs();
        }
        return policy().evicts() ? keptPlace : 0;
    }

    private boolean mayEvict() {
        return !idle
                && !keyspace.context().isLoading()
                && !keyspace.context().areWritesPaused()
                && !keyspace.effects().inTransaction();
    }

    /** No amount of evicting would help. */
    private boolean isTooLarge(long bytes) {
        return bytes > Math.min(limit, memory.room());
    }

    private long counted() {
        return memory.used() - heldBytes();
    }

    private boolean fits(long level, long bytes) {
        return counted() <= level && (policy().evicts() ? memory.hasPlaceFor(bytes) : memory.hasRoomFor(bytes));
    }

    private Outcome free(long level, long bytes) {
        long startNs = System.nanoTime();
        Outcome outcome = Outcome.DONE;
        for (int moves = 1; outcome == Outcome.DONE && !fits(level, bytes); moves++) {
            boolean bulky = keyspace.lazyFreer().step() || compacts(level, bytes);
            outcome = bulky ? Outcome.DONE : waitsForSnapshot(level, bytes) ? Outcome.BLOCKED : evict();
            boolean late = (bulky || moves % MOVES_PER_CLOCK_READING == 0) && System.nanoTime() - startNs > sliceNs;
            if (outcome == Outcome.DONE && late && !fits(level, bytes)) {
                outcome = Outcome.UNFINISHED;
            }
        }
        onSlice.accept(System.nanoTime() - startNs);
        if (outcome == Outcome.EXHAUSTED) {
            ceiling = limit;
        }
        return outcome;
    }

    /** When the bytes are there and only scattered, moving blocks beats losing keys. */
    private boolean compacts(long level, long bytes) {
        return counted() <= level && memory.used() + bytes <= memory.room() && compactor.stepFor(bytes);
    }

    /** A snapshot keeps old data, and keeps blocks from moving. Evicting more would make up for neither. */
    private boolean waitsForSnapshot(long level, long bytes) {
        return counted() <= level
                && (heldBytes() > 0 || (keyspace.snapshot() != null && memory.couldCompactFor(bytes)));
    }

    private Outcome evict() {
        if (keyspace.effects().isFeedFull()) {
            return Outcome.BLOCKED;
        }
        EvictionPool.Victim victim = pool.next();
        if (victim == null) {
            return Outcome.EXHAUSTED;
        }
        int number = victim.database();
        Slice key = Header.LAYOUT.key(memory, victim.block());
        view.point(keyspace.database(number), victim.block(), keyspace.hash(key));
        long bytes = memory.capacity(victim.block());
        if (keyspace.hasPassed(view.deadlineMs())) {
            keyspace.writes.expire(number, key, view);
        } else {
            keyspace.writes.evict(number, key, view);
        }
        helpCompaction(bytes);
        return Outcome.DONE;
    }

    /** When value sizes shift, evictions leave gaps faster than upkeep alone would close them. */
    private void helpCompaction(long evictedBytes) {
        compactionOwed += Math.max(1, Math.min(evictedBytes / OWED_BYTES, 8 * OWED_PER_STEP));
        while (compactionOwed >= OWED_PER_STEP) {
            compactionOwed = compactor.step() ? compactionOwed - OWED_PER_STEP : 0;
        }
    }
}
