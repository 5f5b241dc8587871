package dev.kermes.server.type.vectorset;

import dev.kermes.server.type.vectorset.FilterValue.Numeric;
import java.util.List;

/** An operator of a {@link Filter} that has two operands. A spelling comes before those that it starts with. */
enum Operator {
    POWER(5, "**"),
    TIMES(4, "*"),
    DIVIDED(4, "/"),
    REMAINDER(4, "%"),
    PLUS(3, "+"),
    MINUS(3, "-"),
    AT_LEAST(2, ">="),
    GREATER(2, ">"),
    AT_MOST(2, "<="),
    LESS(2, "<"),
    EQUAL(2, "=="),
    UNEQUAL(2, "!="),
    IN(2, "in"),
    AND(1, "and", "&&"),
    OR(0, "or", "||");

    final int precedence;

    @SuppressWarnings("ImmutableEnumChecker") // List.of cannot be changed.
    final List<String> spellings;

    Operator(int precedence, String... spellings) {
        this.precedence = precedence;
        this.spellings = List.of(spellings);
    }

    FilterValue apply(FilterValue left, FilterValue right) {
        return switch (this) {
            case POWER -> new Numeric(Math.pow(left.number(), right.number()));
            case TIMES -> new Numeric(left.number() * right.number());
            case DIVIDED -> new Numeric(left.number() / right.number());
            case REMAINDER -> new Numeric(left.number() % right.number());
            case PLUS -> new Numeric(left.number() + right.number());
            case MINUS -> new Numeric(left.number() - right.number());
            case AT_LEAST -> Numeric.of(left.number() >= right.number());
            case GREATER -> Numeric.of(left.number() > right.number());
            case AT_MOST -> Numeric.of(left.number() <= right.number());
            case LESS -> Numeric.of(left.number() < right.number());
            case EQUAL -> Numeric.of(left.isEqualTo(right));
            case UNEQUAL -> Numeric.of(!left.isEqualTo(right));
            case IN -> Numeric.of(right.contains(left));
            case AND -> Numeric.of(left.isTrue() && right.isTrue());
            case OR -> Numeric.of(left.isTrue() || right.isTrue());
        };
    }
}
