package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.OutOfSpace;
import dev.kermes.server.value.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A key that is open for changing. Opening it protected a running snapshot. Closing it after {@link #changed} does the
 * rest: it stores a new value or removes an emptied one, tells observers, and has the command logged. A new value that
 * is closed unchanged is thrown away. Open no key twice at once.
 */
public final class Edit<T extends Value> implements AutoCloseable {
    private static final Slice NO_KEY = new Slice();

    private final WritePath writes;
    private final Entry entry;
    private int database;
    private Slice key = NO_KEY;
    private T value;
    private boolean mayReplace;
    private @Nullable Event event;
    private @Nullable List<Slice> subkeys;

    /** Where the histograms counted the value when it was opened. */
    private int place;

    private Edit(WritePath writes, Entry entry, T value) {
        this.writes = writes;
        this.entry = entry;
        this.value = value;
    }

    /** Each view of an entry keeps its edit for the next use, so that writing allocates nothing. */
    @SuppressWarnings("unchecked") // It gets its value of this type here.
    static <T extends Value> Edit<T> of(
            WritePath writes, int database, Slice key, Entry entry, T value, boolean mayReplace) {
        Edit<T> edit = (Edit<T>) entry.edit;
        if (edit == null) {
            edit = new Edit<>(writes, entry, value);
            entry.edit = edit;
        }
        edit.database = database;
        edit.key = key;
        edit.value = value;
        edit.mayReplace = mayReplace;
        edit.event = null;
        edit.place = entry.isLinked() ? entry.database().sizes.placeOf(entry, value) : 0;
        return edit;
    }

    public T value() {
        return value;
    }

    /** Whether the value started out empty, and not as the key's own. */
    public boolean isNew() {
        return !entry.isLinked();
    }

    public void changed(Event event) {
        this.event = event;
    }

    /** For a change of several elements, each of which counts for the rules that trigger a save. Call it once. */
    public void changed(Event event, long elements) {
        this.event = event;
        if (elements > 1) {
            writes.counters.changes += elements - 1;
        }
    }

    /** Names a field that the change concerns, for those who listen to subkeys. It must stay valid until the close. */
    public void addSubkey(Slice subkey) {
        if (writes.observer.wantsSubkeys()) {
            subkeys = subkeys == null ? new ArrayList<>() : subkeys;
            subkeys.add(subkey);
        }
    }

    /** For a change to an existing value that is logged, but of which no observer hears. Calls add up. */
    public void changedQuietly(long elements) {
        writes.changed = true;
        writes.counters.changes += elements;
        writes.usage.noteChange(entry);
    }

    /** Allocates now what closing would, for a command that must first change another key. */
    public void makeRoom() {
        if (isNew()) {
            entry.database().index.makeRoom(entry.hash());
        }
    }

    /** Runs a change of a stored value that gives it other {@link Indexed#terms}. If either fails, nothing changed. */
    public void changeTerms(List<Slice> terms, Runnable change) {
        TermIndex index = entry.database().terms;
        List<Slice> old = entry.terms();
        index.add(key, terms);
        try {
            change.run();
        } catch (OutOfSpace e) {
            index.remove(key, terms, old);
            throw e;
        }
        index.remove(key, old, terms);
    }

    /** Sets or clears the key's deadline. Call it last: the value's view is stale afterwards. */
    public void setDeadline(long deadlineMs) {
        entry.setDeadline(deadlineMs);
    }

    /** See {@link AccessTracker#restore}. */
    public void restoreUsage(AccessTracker usage, long idleSeconds, long frequency) {
        usage.restore(entry, idleSeconds, frequency);
    }

    long firstSlot() {
        Index index = entry.database().index;
        return index.firstSlot(index.segmentFor(entry.hash()), entry.hash());
    }

    @Override
    public void close() {
        Slice key = this.key;
        this.key = NO_KEY; // It may lie in a large request.
        List<Slice> subkeys = this.subkeys == null ? List.of() : this.subkeys;
        this.subkeys = null;
        if (entry.isLinked()) {
            SizeHistograms sizes = entry.database().sizes;
            int newPlace = sizes.placeOf(entry, value);
            sizes.move(place, newPlace);
            if (event != null) {
                boolean emptied = !SizeHistograms.isFilled(newPlace) && value.size() == 0;
                writes.finishEdit(database, key, entry, event, subkeys, emptied);
            }
        } else if (event == null) {
            entry.free();
        } else {
            writes.install(database, key, entry, event, subkeys, mayReplace);
        }
    }
}
