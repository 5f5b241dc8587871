package dev.kermes.server.value;

import dev.kermes.protocol.Slice;

/**
 * A collection of distinct names: a hash, a set or a sorted set. Its {@link #export} has SCAN's guarantee even if it
 * changes between steps, and takes any cursor.
 */
public interface MemberCollection extends Value {
    /** Returns whether the name was there. */
    boolean remove(Slice name);

    /** Passes on one element, each as likely as any other. */
    void random(Elements to);
}
