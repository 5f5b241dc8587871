package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;

/** Removes keys whose time has passed and that nobody asks for. Each tick starts a sweep that finds them all. */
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
    }

    @Override
    public void tick() {
        keyspace.tick();
        if (enabled && number == keyspace.databaseCount()) {
            number = 0;
        }
    }

    @Override
    public boolean step() {
        for (; number < keyspace.databaseCount() && enabled && !keyspace.isStill(); number++, chunk = 0) {
            keyspace.thaw();
            Deadlines deadlines = keyspace.database(number).deadlines;
            chunk = deadlines.nextDueChunk(chunk, keyspace.nowMs());
            if (chunk >= 0) {
                chunk += deadlines.sweep(chunk, keyspace.nowMs(), this::expire) ? 1 : 0;
                return true;
            }
        }
        return false;
    }

    private boolean expire(long block) {
        Slice key = Header.LAYOUT.key(keyspace.memory(), block);
        Snapshot snapshot = keyspace.snapshot();
        if (snapshot != null && snapshot.mustWaitFor(number, key)) {
            return false;
        }
        keyspace.writes.expire(
                number,
                key,
                view.point(keyspace.database(number), block, keyspace.memory().hash(key)));
        return true;
    }
}
