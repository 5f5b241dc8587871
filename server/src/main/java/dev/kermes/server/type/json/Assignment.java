package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import dev.kermes.server.keyspace.CommandException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Where JSON.SET, JSON.MSET or JSON.MERGE puts a value: in place of the matches of a path, or else as a new member. */
final class Assignment {
    /** Which places count. */
    enum Condition {
        ANY,
        ABSENT,
        PRESENT
    }

    private final DocumentEdit edit;
    private final JsonPath path;
    private List<Location> places = List.of();

    /** The name of the new member, if the places are objects that are to get one. */
    private @Nullable Slice name;

    Assignment(DocumentEdit edit, JsonPath path, Condition condition) {
        this.edit = edit;
        this.path = path;
        if (edit.isNew() && !path.isRoot() && condition != Condition.PRESENT) {
            throw new CommandException("ERR new objects must be created at the root");
        } else if (edit.isNew() || path.isRoot()) {
            boolean refused = condition == (edit.isNew() ? Condition.PRESENT : Condition.ABSENT);
            places = refused ? List.of() : List.of(Location.ROOT);
            return;
        }
        if (condition != Condition.ABSENT) {
            places = edit.locate(path.selectors(), any -> true);
        }
        if (places.isEmpty() && condition != Condition.PRESENT) {
            locateParent(path.selectors());
        }
    }

    /** Returns whether anything was set. As in the module, a place that is too deep for the value is passed over. */
    boolean set(JsonArgument value) {
        if (path.isRoot() && !places.isEmpty()) {
            edit.replaceAll(value::storeIn);
            return true;
        }
        return apply(Location.outermost(places), value, old -> {
            edit.editor().free(old);
            return value.storeIn(edit.editor());
        });
    }

    /** The same for a patch. Where there is nothing yet, it is stored as it is. */
    boolean merge(JsonArgument patch) {
        edit.spendOnBytes(Math.max(places.size() - 1L, 0) * patch.length());
        return edit.isNew()
                ? set(patch)
                : apply(places, patch, old -> edit.editor().merge(old, patch.packed()));
    }

    private boolean apply(List<Location> locations, JsonArgument value, UnaryOperator<Node> change) {
        boolean any = false;
        for (Location location : locations) {
            Node old = value.fitsAt(location.depth() + (name == null ? 0 : 1)) ? edit.find(location) : null;
            if (old != null && name == null) {
                edit.replace(old, change.apply(old));
                any = true;
            } else if (old != null && name != null && old.isObject() && old.member(name) == null) {
                edit.replace(old, edit.editor().add(old, name, value.storeIn(edit.editor())));
                any = true;
            }
        }
        return any;
    }

    private void locateParent(List<PathSelector> selectors) {
        if (!selectors.stream().allMatch(PathSelector::isDefinite)) {
            throw new CommandException("Err wrong static path");
        }
        if (selectors.get(selectors.size() - 1) instanceof PathSelector.Names last) {
            name = last.names().get(0);
            places = edit.locate(selectors.subList(0, selectors.size() - 1), any -> true);
        } else if (edit.locate(selectors, any -> true).isEmpty()) {
            throw new CommandException("ERR array index out of range");
        }
    }
}
