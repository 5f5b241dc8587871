package dev.kermes.server.keyspace;

import java.util.SplittableRandom;
import java.util.function.LongSupplier;

/** How recently or how often each key is used, which is what eviction goes by. */
/*
 * An entry has 31 bits for this, in one of two forms. Normally they are the time of its last use, in 64ths of a second,
 * which wraps after 194 days; under an LRM policy, only a change is a use. Under an LFU policy they are a mark, that time
 * in seconds (48 days), and a counter. Either form can be read as the other, so a change of policy needs no pass over the
 * keys.
 *
 * The counter is logarithmic: the higher it is, the less likely that a use raises it. It loses one for each period
 * without a use, which is worked out when it is read.
 */
public final class AccessTracker {
    private static final int TICK_BITS = 6;
    private static final int TICKS = (1 << 30) - 1;
    private static final int COUNTED = 1 << 30;
    private static final int SECONDS = (1 << 22) - 1;
    private static final int COUNTER_BITS = 8;
    private static final int COUNTER = (1 << COUNTER_BITS) - 1;

    /** Above zero, so that a new key outranks those that have long been idle. */
    private static final int FIRST_COUNT = 5;

    public long logFactor;
    public long decayMinutes;

    private final LongSupplier nowMs;
    private final SplittableRandom random;
    private boolean counting;
    private boolean timing;
    private boolean changesOnly;
    private boolean touching = true;
    private long ticks;

    AccessTracker(LongSupplier nowMs, SplittableRandom random) {
        this.nowMs = nowMs;
        this.random = random;
    }

    /** Whether eviction goes by how often keys are used. */
    public boolean isCounting() {
        return counting;
    }

    /** Whether it goes by how recently they were. */
    public boolean isTiming() {
        return timing;
    }

    void follow(EvictionPolicy policy) {
        counting = policy.order() == EvictionPolicy.Order.LFU;
        changesOnly = policy.order() == EvictionPolicy.Order.LRM;
        timing = changesOnly || (policy.evicts() && policy.order() == EvictionPolicy.Order.LRU);
    }

    /** While this is off, commands leave no trace on the keys that they use. */
    public void setTouching(boolean touching) {
        this.touching = touching;
    }

    /** Notes a use, even while touching is off. */
    public void record(Entry entry) {
        entry.setUse(used(entry.use()));
    }

    public long idleSeconds(Entry entry) {
        tick();
        return idleTicks(entry.use()) >>> TICK_BITS;
    }

    /** In Unix time. */
    public long lastUseSeconds(Entry entry) {
        tick();
        return (ticks - idleTicks(entry.use())) >>> TICK_BITS;
    }

    public int frequency(Entry entry) {
        tick();
        return count(entry.use());
    }

    /** Takes over whichever figure the policy goes by, unless that is negative. */
    public void restore(Entry entry, long idleSeconds, long frequency) {
        if (counting && frequency >= 0) {
            tick();
            entry.setUse(counted((int) frequency));
        } else if (!counting && idleSeconds >= 0) {
            tick();
            entry.setUse((int) (ticks - (Math.min(idleSeconds, TICKS >>> TICK_BITS) << TICK_BITS)) & TICKS);
        }
    }

    /** Reads the clock. Lookups do not, since that would slow them. */
    void tick() {
        ticks = (nowMs.getAsLong() << TICK_BITS) / 1000;
    }

    /** The bits of a new key. */
    int first() {
        return counting ? counted(FIRST_COUNT) : (int) ticks & TICKS;
    }

    /** The bits of a key after a use that changes it. */
    int afterChange(int use) {
        return changesOnly ? first() : next(use);
    }

    /** For a change whose lookup has been counted already, or is to count as no use. */
    void noteChange(Entry entry) {
        if (changesOnly) {
            entry.setUse(first());
        }
    }

    public void touch(Entry entry) {
        entry.setUse(next(entry.use()));
    }

    /** Lower for a key that is less worth keeping. It rises only when the key is used. */
    long worth(int use) {
        long lastUse = ticks - idleTicks(use);
        return counting ? ((long) count(use) << 48) + lastUse : lastUse;
    }

    private int next(int use) {
        return touching ? used(use) : use;
    }

    private int used(int use) {
        return counting ? counted(raised(count(use))) : changesOnly ? use : (int) ticks & TICKS;
    }

    private int raised(int count) {
        boolean rises = count <= FIRST_COUNT || random.nextLong((count - FIRST_COUNT) * logFactor + 1) == 0;
        return rises ? Math.min(count + 1, COUNTER) : count;
    }

    private int count(int use) {
        long periods = decayMinutes == 0 ? 0 : (idleTicks(use) >>> TICK_BITS) / (60 * decayMinutes);
        return (int) Math.max(0, ((use & COUNTED) == 0 ? FIRST_COUNT : use & COUNTER) - periods);
    }

    private int counted(int count) {
        return COUNTED | ((int) (ticks >>> TICK_BITS) & SECONDS) << COUNTER_BITS | count;
    }

    private long idleTicks(int use) {
        return (use & COUNTED) == 0
                ? (ticks - use) & TICKS
                : (ticks - ((long) (use >>> COUNTER_BITS) << TICK_BITS)) & (((SECONDS + 1L) << TICK_BITS) - 1);
    }
}
