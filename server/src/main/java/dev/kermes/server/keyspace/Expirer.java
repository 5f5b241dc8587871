package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;
import dev.kermes.server.keyspace.ExecutionContext.Mode;

/** Removes keys and fields whose time has passed and that nobody asks for. Each tick starts a sweep that finds them all. */
public final class Expirer implements Upkeep {
    private final Keyspace keyspace;
    private final Entry view;
    private boolean enabled = true;

    /** The database being swept; the count of databases between sweeps. */
    private int number;

    private int chunk;

    public Expirer(Keyspace keyspace) {
        this.keyspace = keyspace;
        view = keyspace.newView();
    }

    public void setEnabled(boolean enabled) {
        this.enabled = enabled;
        keyspace.fieldExpirer().setSweeping(enabled);
    }

    /** About what share of the keys with a deadline are past it. */
    public double staleShare() {
        double due = 0;
        long timed = 0;
        for (int database = 0; database < keyspace.databaseCount(); database++) {
            due += keyspace.database(database).deadlines.dueCount(keyspace.nowMs());
            timed += keyspace.deadlineCount(database);
        }
        return timed == 0 ? 0 : due / (double) timed;
    }

    @Override
    public void tick() {
        keyspace.tick();
        if (enabled && number == keyspace.databaseCount()) {
            number = 0;
        }
        keyspace.fieldExpirer().startSweep();
        keyspace.recordExpirer().startSweep();
    }

    @Override
    public boolean step() {
        boolean moreFields = enabled
                && !keyspace.context().keepsExpired()
                && !keyspace.effects().isFeedFull()
                && keyspace.fieldExpirer().step();
        boolean moreRecords = keyspace.recordExpirer().step();
        return stepKeys() || moreFields || moreRecords;
    }

    private boolean stepKeys() {
        for (;
                number < keyspace.databaseCount()
                        && enabled
                        && !keyspace.context().areWritesPaused()
                        && !keyspace.effects().isFeedFull();
                number++, chunk = 0) {
            keyspace.context().advanceTime();
            if (expireLocal()) {
                return true;
            }
            Deadlines deadlines = keyspace.database(number).deadlines;
            chunk = keyspace.context().isReplica() ? -1 : deadlines.nextDueChunk(chunk, keyspace.nowMs());
            if (chunk >= 0) {
                long startNs = System.nanoTime();
                chunk += deadlines.sweep(chunk, keyspace.nowMs(), this::expire) ? 1 : 0;
                keyspace.counters().expiryNs += System.nanoTime() - startNs;
                return true;
            }
        }
        return false;
    }

    private boolean expireLocal() {
        FieldSchedule local = keyspace.database(number).local;
        Slice key = local.size() == 0 ? null : local.due(0, keyspace.nowMs());
        if (key != null) {
            local.remove(key);
            keyspace.context().runAs(Mode.WRITE, () -> keyspace.find(number, key));
        }
        return key != null;
    }

    private boolean expire(long block) {
        Slice key = Header.LAYOUT.key(keyspace.memory(), block);
        if (keyspace.hidden().hides(key) || keyspace.effects().isFeedFull()) {
            return false;
        }
        keyspace.writes.expire(number, key, view.point(keyspace.database(number), block, keyspace.hash(key)));
        keyspace.counters().expiredBySweep++;
        return true;
    }
}
