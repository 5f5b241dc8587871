package dev.kermes.server.type.vectorset;

import dev.kermes.protocol.Slice;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the expression of a {@link Filter}, by precedence climbing. */
final class FilterParser extends TextCursor {
    static final int MAX_BYTES = 64 << 10;
    static final int MAX_DEPTH = 64;

    private final Map<Slice, Integer> fieldIndexes = new HashMap<>();

    private FilterParser(Slice text) {
        super(text);
    }

    static Filter parse(Slice text) {
        if (text.length() > MAX_BYTES) {
            throw new CommandException("ERR FILTER expression is longer than " + MAX_BYTES + " bytes");
        }
        FilterParser parser = new FilterParser(text);
        Filter.Term expression = parser.expression(0, 0);
        parser.require(parser.next() == END);
        return new Filter(expression, parser.fieldIndexes);
    }

    /** Takes the operators of a precedence or higher. A chain of them is one term, so that its length needs no stack. */
    private Filter.Term expression(int precedence, int depth) {
        Filter.Term first = operand(depth);
        List<Operator> operators = new ArrayList<>();
        List<Filter.Term> terms = new ArrayList<>();
        for (Operator operator = operator(precedence); operator != null; operator = operator(precedence)) {
            operators.add(operator);
            // Only a power groups from the right.
            terms.add(
                    operator == Operator.POWER
                            ? expression(operator.precedence, depth + 1)
                            : expression(operator.precedence + 1, depth));
        }
        return operators.isEmpty()
                ? first
                : fields -> {
                    FilterValue result = first.evaluate(fields);
                    for (int i = 0; i < operators.size(); i++) {
                        result = operators.get(i).apply(result, terms.get(i).evaluate(fields));
                    }
                    return result;
                };
    }

    private @Nullable Operator operator(int precedence) {
        int start = at;
        for (Operator operator : Operator.values()) {
            for (String spelling : operator.spellings) {
                if (take(spelling)) {
                    at = operator.precedence >= precedence ? at : start;
                    return operator.precedence >= precedence ? operator : null;
                }
            }
        }
        return null;
    }

    private Filter.Term operand(int depth) {
        if (depth > MAX_DEPTH) {
            throw new CommandException("ERR FILTER expression is nested more than " + MAX_DEPTH + " deep");
        }
        if (take("!") || take("not")) {
            Filter.Term negated = operand(depth + 1);
            return fields -> FilterValue.Numeric.of(!negated.evaluate(fields).isTrue());
        }
        if (take("(")) {
            Filter.Term inner = expression(0, depth + 1);
            require(take(")"));
            return inner;
        }
        if (take(".")) {
            Slice name = takeWhile(c -> isDigit(c) || (c < 128 && Character.isLetter(c)) || c == '_' || c == '-');
            require(name.length() > 0);
            int index = fieldIndexes.computeIfAbsent(name, absent -> fieldIndexes.size());
            return fields -> fields[index];
        }
        FilterValue constant = take("null") ? FilterValue.Null.NULL : take("[") ? choices() : literal();
        return fields -> constant;
    }

    private FilterValue choices() {
        FilterValue.Choices choices = new FilterValue.Choices();
        while (!take("]")) {
            choices.add(literal());
            require(take(",") || next() == ']');
        }
        return choices;
    }

    /** As in Redis, a backslash keeps a quote from ending a text, and stays in it. */
    private FilterValue literal() {
        int first = next();
        if (first == '"' || first == '\'') {
            Slice quoted = takeQuoted();
            if (quoted == null) {
                throw syntaxError();
            }
            return new FilterValue.Text(quoted);
        }
        int start = at;
        require(first == '-' || isDigit(first));
        at++;
        takeWhile(c ->
                isDigit(c) || c == '.' || isExponent(c) || ((c == '-' || c == '+') && isExponent(text.at(at - 1))));
        double number = number(text.part(start, at));
        if (Double.isNaN(number)) {
            at = start;
            throw syntaxError();
        }
        return new FilterValue.Numeric(number);
    }

    private void require(boolean holds) {
        if (!holds) {
            throw syntaxError();
        }
    }

    private CommandException syntaxError() {
        Slice rest = text.part(next() == END ? 0 : at, text.length());
        return new CommandException("ERR syntax error in FILTER expression near: " + Args.excerpt(rest));
    }
}
