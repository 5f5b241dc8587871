package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.OutOfSpace;
import dev.kermes.server.memory.Steps;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.ExpiringFields;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The hashes of one database that have a field with a deadline: a sorted set of their keys, scored by the first such
 * deadline. It goes by name, so entries can move, and it takes no memory while it is empty.
 *
 * <p>It may name a hash too early, but never too late. A hash is entered before it gets a deadline, since that can fail,
 * and when a command puts off its first deadline, it is left to the sweep to notice that.
 */
final class FieldSchedule {
    private final KeyTree tree;

    FieldSchedule(Memory memory) {
        tree = new KeyTree(memory);
    }

    long size() {
        return tree.size();
    }

    /** Makes sure that a hash is due no later than this. If it fails, nothing changed. */
    void advance(Slice key, long deadlineMs) {
        if (deadlineMs != ExpiringFields.NEVER && !(tree.set().score(key) <= (double) deadlineMs)) {
            tree.set().put(key, (double) deadlineMs);
        }
    }

    /**
     * Notes the first deadline that a hash has now, which may be {@link ExpiringFields#NEVER}. Returns false if there was
     * no room, and it stays under an earlier time.
     */
    boolean settle(Slice key, long earliestMs) {
        if (earliestMs == ExpiringFields.NEVER) {
            remove(key);
            return true;
        }
        try {
            tree.set().put(key, (double) earliestMs);
            return true;
        } catch (OutOfSpace e) {
            return false;
        }
    }

    void remove(Slice key) {
        tree.remove(key);
    }

    /** The key of this rank, if there is one and it was due before now. */
    @Nullable
    Slice due(long rank, long nowMs) {
        if (rank >= size()) {
            return null;
        }
        List<Slice> found = new ArrayList<>();
        tree.set().range(rank, 1, false, new Elements() {
            @Override
            public void scored(Slice key, double deadlineMs) {
                if (deadlineMs < (double) nowMs) {
                    found.add(key.copy());
                }
            }
        });
        return found.isEmpty() ? null : found.get(0);
    }

    /** One of the {@link Steps} of compaction. */
    long compact(long cursor) {
        return tree.compact(cursor);
    }

    /** Frees some blocks. Returns whether any are left. */
    boolean releaseSome() {
        return tree.releaseSome();
    }
}
