package dev.kermes.server.structure;

import dev.kermes.protocol.Slice;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.SetOperand;
import java.util.function.DoublePredicate;

/**
 * Members in order of score, and of name among equal scores: what a sorted set is in either encoding. Ranks start at 0,
 * and a score is never NaN.
 */
public interface ZSet extends SetOperand {
    /** Returns the score that the member had, or NaN if it is new. */
    double put(Slice member, double score);

    /** The member's rank, or -1 if it is absent. */
    long rank(Slice member);

    /** How many members score less, or no more. */
    long countBelow(double score, boolean orEqual);

    /** How many members' names sort before this, or no later. It means little unless names ascend with scores. */
    long countBelow(Slice name, boolean orEqual);

    /** Passes on the members of {@code count} existing ranks from {@code first} up, the highest first if reversed. */
    void range(long first, long count, boolean reverse, Elements to);

    /**
     * Of a few existing ranks from {@code first} up, passes on the members whose scores pass a test. The tests may all
     * come before the first member.
     */
    default void select(long first, int count, DoublePredicate wanted, Elements to) {
        range(first, count, false, new Elements() {
            @Override
            public void scored(Slice member, double score) {
                if (wanted.test(score)) {
                    to.scored(member, score);
                }
            }
        });
    }

    void removeRange(long first, long count);
}
