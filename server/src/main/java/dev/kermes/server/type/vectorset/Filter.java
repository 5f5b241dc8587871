package dev.kermes.server.type.vectorset;

import dev.kermes.protocol.Slice;
import java.util.Map;

/** The expression of VSIM's FILTER. An element fails it if its attributes lack any field that it names. */
final class Filter {
    /** A part of the expression, which is given the values of the fields. */
    interface Term {
        FilterValue evaluate(FilterValue[] fields);
    }

    private final Term expression;
    private final Map<Slice, Integer> fieldIndexes;

    Filter(Term expression, Map<Slice, Integer> fieldIndexes) {
        this.expression = expression;
        this.fieldIndexes = fieldIndexes;
    }

    boolean accepts(Slice attributes) {
        FilterValue[] fields = attributes.length() == 0 ? null : new AttributeReader(attributes).fields(fieldIndexes);
        return fields != null && expression.evaluate(fields).isTrue();
    }
}
