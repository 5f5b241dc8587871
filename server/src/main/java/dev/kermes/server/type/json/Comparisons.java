package dev.kermes.server.type.json;

/** Equality and order of values. */
final class Comparisons {
    private Comparisons() {}

    /** Whether they are two numbers, two strings, two booleans or two nulls. */
    static boolean areOrdered(Node a, Node b) {
        return a.isNumber() ? b.isNumber() : !a.isContainer() && a.type() == b.type();
    }

    /** For values that {@link #areOrdered}. The words of booleans are in order too. */
    static int compare(Node a, Node b, PathSearch search) {
        if (a.isSigned() && b.isSigned()) {
            return Long.compare(a.toLong(), b.toLong());
        } else if (a.isNumber()) {
            return (int) Math.signum(a.toDouble() - b.toDouble());
        }
        search.spendOnBytes(a.isString() ? (long) a.length() + b.length() : 0);
        return a.text().compareTo(b.text());
    }

    /**
     * The order of members does not count, and the names of {@code b} are sought in {@code a}.
     *
     * @param strict whether 1 and 1.0 differ
     */
    static boolean areEqual(Node a, Node b, boolean strict, PathSearch search) {
        search.spend(1);
        if (!a.isContainer()) {
            return areOrdered(a, b)
                    && (!a.isString() || a.length() == b.length())
                    && (!strict || a.isSigned() == b.isSigned())
                    && compare(a, b, search) == 0;
        }
        if (a.kind() != b.kind()) {
            return false;
        }
        search.spendOnBytes(b.end() - b.start()); // Counting goes over them.
        if (a.length() != b.length()) {
            return false;
        }
        Children own = a.children(0);
        for (Children others = b.children(0); others.next() && own.next(); ) {
            Node child = a.isArray() || own.name().equals(others.name()) ? own.value() : a.member(others.name());
            if (child == null || !areEqual(child, others.value(), strict, search)) {
                return false;
            }
        }
        return true;
    }
}
