package dev.kermes.server.type.json;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The condition of a filter, which is tried on each child of a value. */
interface PathFilter {
    boolean holds(Node current, PathSearch search);

    /** One side of a comparison, which stands for any number of values. */
    interface Term {
        boolean anyMatch(Node current, PathSearch search, Predicate<Node> test);
    }

    /** Those whose symbol starts with another's come before it. */
    enum Operator {
        AT_LEAST(">="),
        GREATER(">"),
        AT_MOST("<="),
        LESS("<"),
        EQUAL("=="),
        UNEQUAL("!="),
        MATCHES("=~");

        final String symbol;

        Operator(String symbol) {
            this.symbol = symbol;
        }
    }

    record Literal(Node value) implements Term {
        @Override
        public boolean anyMatch(Node current, PathSearch search, Predicate<Node> test) {
            return test.test(value);
        }
    }

    record Query(boolean fromRoot, List<PathSelector> path) implements Term {
        @Override
        public boolean anyMatch(Node current, PathSearch search, Predicate<Node> test) {
            return search.anyMatch(path, fromRoot ? search.root() : current, test);
        }
    }

    record Any(List<PathFilter> filters) implements PathFilter {
        @Override
        public boolean holds(Node current, PathSearch search) {
            for (PathFilter filter : filters) {
                if (filter.holds(current, search)) {
                    return true;
                }
            }
            return false;
        }
    }

    record All(List<PathFilter> filters) implements PathFilter {
        @Override
        public boolean holds(Node current, PathSearch search) {
            for (PathFilter filter : filters) {
                if (!filter.holds(current, search)) {
                    return false;
                }
            }
            return true;
        }
    }

    record Exists(Term term) implements PathFilter {
        @Override
        public boolean holds(Node current, PathSearch search) {
            search.spend(1);
            return term.anyMatch(current, search, any -> true);
        }
    }

    /** It holds if it does for any pair of values. Being unequal means that no pair is equal. */
    record Comparison(Term left, Operator operator, Term right) implements PathFilter {
        @Override
        public boolean holds(Node current, PathSearch search) {
            search.spend(1);
            List<Node> others = new ArrayList<>(1);
            right.anyMatch(current, search, other -> !others.add(other));
            boolean found = left.anyMatch(current, search, value -> {
                for (Node other : others) {
                    if (relates(value, other, search)) {
                        return true;
                    }
                }
                return false;
            });
            return found != (operator == Operator.UNEQUAL);
        }

        private boolean relates(Node a, Node b, PathSearch search) {
            search.spend(1);
            return switch (operator) {
                case EQUAL, UNEQUAL -> Comparisons.areEqual(a, b, false, search);
                case MATCHES -> a.isString() && b.isString() && search.matches(a, b);
                case AT_LEAST -> Comparisons.areOrdered(a, b) && Comparisons.compare(a, b, search) >= 0;
                case GREATER -> Comparisons.areOrdered(a, b) && Comparisons.compare(a, b, search) > 0;
                case AT_MOST -> Comparisons.areOrdered(a, b) && Comparisons.compare(a, b, search) <= 0;
                case LESS -> Comparisons.areOrdered(a, b) && Comparisons.compare(a, b, search) < 0;
            };
        }
    }
}
