package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import java.util.List;
import java.util.function.Predicate;

/** One step of a path, which leads from a value to others in it. */
interface PathSelector {
    /** Shows the values that it selects, for as long as the visitor returns true, and returns whether that lasted. */
    boolean select(Node from, PathSearch search, Predicate<Node> visitor);

    /** Whether it names one place, whatever the document. */
    default boolean isDefinite() {
        return false;
    }

    /** A negative index counts from the end, and stops at the first element. */
    private static long position(long index, Node array) {
        return index >= 0 ? index : Math.max(index + array.length(), 0);
    }

    private static boolean allChildren(Node from, PathSearch search, Predicate<Node> visitor) {
        if (from.isContainer()) {
            for (Children children = from.children(0); children.next(); ) {
                if (!search.visit(children.value(), visitor)) {
                    return false;
                }
            }
        }
        return true;
    }

    record Wildcard() implements PathSelector {
        @Override
        public boolean select(Node from, PathSearch search, Predicate<Node> visitor) {
            return allChildren(from, search, visitor);
        }
    }

    /** The value and all in it. Another selector always follows, so only arrays and objects matter. */
    record Descendants() implements PathSelector {
        @Override
        public boolean select(Node from, PathSearch search, Predicate<Node> visitor) {
            if (!from.isContainer()) {
                return true;
            }
            boolean goesOn = search.visit(from, visitor);
            for (Children children = from.children(0); goesOn && children.next(); ) {
                search.spend(1);
                goesOn = !children.hasChildren() || select(children.value(), search, visitor);
            }
            return goesOn;
        }
    }

    record Names(List<Slice> names) implements PathSelector {
        @Override
        public boolean select(Node from, PathSearch search, Predicate<Node> visitor) {
            for (Slice name : names) {
                search.spendOnBytes(name.length());
                if (!search.visit(from.member(name), visitor)) {
                    return false;
                }
            }
            return true;
        }

        @Override
        public boolean isDefinite() {
            return names.size() == 1;
        }
    }

    record Indexes(List<Long> indexes) implements PathSelector {
        @Override
        public boolean select(Node from, PathSearch search, Predicate<Node> visitor) {
            for (int i = 0; i < indexes.size() && from.isArray(); i++) {
                if (!search.visit(from.element(position(indexes.get(i), from)), visitor)) {
                    return false;
                }
            }
            return true;
        }

        @Override
        public boolean isDefinite() {
            return indexes.size() == 1;
        }
    }

    /** The step is positive. */
    record Range(long start, long end, long step) implements PathSelector {
        @Override
        public boolean select(Node from, PathSearch search, Predicate<Node> visitor) {
            if (!from.isArray()) {
                return true;
            }
            int last = (int) Math.min(position(end, from), from.length()) - 1;
            Children elements = null;
            for (long i = position(start, from); i <= last; i += Math.min(step, Integer.MAX_VALUE)) {
                elements = elements == null || step > 1 ? from.children((int) i) : elements;
                if (elements.next() && !search.visit(elements.value(), visitor)) {
                    return false;
                }
            }
            return true;
        }
    }

    record Filtered(PathFilter filter) implements PathSelector {
        @Override
        public boolean select(Node from, PathSearch search, Predicate<Node> visitor) {
            return allChildren(from, search, child -> !filter.holds(child, search) || visitor.test(child));
        }
    }
}
