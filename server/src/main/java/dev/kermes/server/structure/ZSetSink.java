package dev.kermes.server.structure;

import dev.kermes.protocol.Slice;
import dev.kermes.server.value.Elements;
import java.util.function.DoubleBinaryOperator;

/** Takes the members of a sorted set that is built in bulk, in any order. */
public interface ZSetSink extends Elements {
    /** Adds a member that is absent. */
    @Override
    void scored(Slice member, double score);

    /** Adds a member, or combines the score that it has with this one. */
    void merge(Slice member, double score, DoubleBinaryOperator aggregate);
}
