package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The names and indexes that lead to a value. Unlike a {@link Node}, it outlasts changes elsewhere in the document. */
final class Location {
    static final Location ROOT = new Location(null, null, 0);

    private final @Nullable Location parent;
    private final @Nullable Slice name;
    private final int index;
    private final int depth;

    private Location(@Nullable Location parent, @Nullable Slice name, int index) {
        this.parent = parent;
        this.name = name;
        this.index = index;
        depth = parent == null ? 0 : parent.depth + 1;
    }

    /** An order in which no change moves a value that comes later: inner values first, and elements from the last. */
    static int compare(Location a, Location b) {
        if (a == b) {
            return 0;
        }
        int outer = compare(a.depth >= b.depth ? a.parent() : a, b.depth >= a.depth ? b.parent() : b);
        if (outer != 0 || a.depth != b.depth) {
            return outer != 0 ? outer : b.depth - a.depth;
        }
        return a.name != null && b.name != null ? a.name.compareTo(b.name) : Integer.compare(b.index, a.index);
    }

    /** Those that lie in no other, each once, in the order of {@link #compare}. */
    static List<Location> outermost(List<Location> all) {
        if (all.size() < 2) {
            return all;
        }
        all.sort((a, b) -> compare(b, a));
        List<Location> kept = new ArrayList<>();
        for (Location location : all) {
            if (kept.isEmpty() || !location.isWithin(kept.get(kept.size() - 1))) {
                kept.add(location);
            }
        }
        Collections.reverse(kept);
        return kept;
    }

    Location member(Slice name) {
        return new Location(this, name, 0);
    }

    Location element(int index) {
        return new Location(this, null, index);
    }

    /** How many arrays and objects lie around the value. */
    int depth() {
        return depth;
    }

    /** Null if a change has taken the value away. */
    @Nullable
    Node find(Node root) {
        if (parent == null) {
            return root;
        }
        Node outer = parent.find(root);
        return outer == null ? null : name != null ? outer.member(name) : outer.element(index);
    }

    private boolean isWithin(Location other) {
        return depth > other.depth ? parent().isWithin(other) : compare(this, other) == 0;
    }

    private Location parent() {
        return Objects.requireNonNull(parent);
    }
}
