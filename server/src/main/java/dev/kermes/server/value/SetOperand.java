package dev.kermes.server.value;

import dev.kermes.protocol.Slice;

/** A set or a sorted set, as unions, intersections and differences see it. */
public interface SetOperand extends MemberCollection {
    /** What every member of a plain set scores. */
    double PLAIN_SCORE = 1;

    /** The member's score, or NaN if it is absent. */
    double score(Slice member);

    default boolean contains(Slice member) {
        return !Double.isNaN(score(member));
    }
}
