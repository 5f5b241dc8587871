package dev.kermes.server.type.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.kermes.protocol.Slice;
import dev.kermes.server.keyspace.CommandException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The regular expressions of one command's filters. RE2/J matches in time linear in the text. */
final class Regexes {
    static final int LONGEST = 1024;

    /** RE2/J spells out counted repetitions, and takes stack in proportion. */
    static final int LONGEST_EXPANDED = 4096;

    /** RE2/J refuses more, so a larger number in braces is something else. */
    private static final int MOST_TIMES = 1000;

    private static final int MOST_KEPT = 64;

    /** What compiling costs, in steps for each instruction. */
    private static final int COMPILING_STEPS = 4;

    private static final Pattern COUNTS = Pattern.compile("\\{(\\d{1,4})(?:,(\\d{0,4}))?\\}");

    private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[a-zA-Z-]*i");
    private static final Pattern CHARACTER = Pattern.compile("(?s)\\\\x\\{0*([0-9a-fA-F]{1,6})\\}|\\\\?.");

    // Old forms of Cyrillic letters, which the JDK knows and RE2/J's tables do not.
    private static final int FIRST_UNFOLDABLE = 0x1c80;
    private static final int LAST_UNFOLDABLE = 0x1c88;

    private final PathSearch search;
    private final Map<Slice, Optional<Pattern>> compiled = new HashMap<>();

    Regexes(PathSearch search) {
        this.search = search;
    }

    /** As in the module, an expression with a mistake matches nothing. */
    boolean find(Node expression, Node string) {
        if (expression.length() > LONGEST) {
            throw tooLarge();
        }
        if (compiled.size() > MOST_KEPT) {
            compiled.clear();
        }
        Pattern pattern =
                compiled.computeIfAbsent(expression.text(), this::compile).orElse(null);
        if (pattern == null) {
            return false;
        }
        search.spendOnBytes((string.length() + 1L) * pattern.programSize());
        return pattern.matcher(string.text().toBytes()).find();
    }

    private Optional<Pattern> compile(Slice bytes) {
        String expression = new String(bytes.toBytes(), UTF_8);
        search.spend(COMPILING_STEPS * expandedLength(expression));
        if (IGNORES_CASE.matcher(expression).find()) {
            checkFolding(expression);
        }
        try {
            return Optional.of(Pattern.compile(expression));
        } catch (PatternSyntaxException e) {
            return Optional.empty();
        }
    }

    /** A bound that needs no parsing: a count may repeat all before it, unless it plainly follows one character or class. */
    private static long expandedLength(String expression) {
        long length = 1;
        int at = 0;
        for (var counts = COUNTS.matcher(expression); counts.find(); at = counts.end()) {
            String most = counts.group(2) == null || counts.group(2).isEmpty() ? counts.group(1) : counts.group(2);
            int count = Integer.parseInt(most);
            int times = count == 0 || count > MOST_TIMES ? 1 : count;
            length += counts.start() - at;
            boolean mayFollowGroup =
                    expression.startsWith(")", counts.start() - 1) || expression.startsWith("\\E", counts.start() - 2);
            length = mayFollowGroup ? length * times : length + times;
            if (length > LONGEST_EXPANDED) {
                throw tooLarge();
            }
        }
        return length + expression.length() - at;
    }

    /** RE2/J looks up the other cases of each character in a range, and never ends for a few. */
    private void checkFolding(String expression) {
        int beforeLast = 0;
        int last = 0;
        for (var character = CHARACTER.matcher(expression); character.find(); ) {
            String hex = character.group(1);
            int point = hex != null
                    ? Integer.parseInt(hex, 16)
                    : character.group().codePointBefore(character.group().length());
            int first = last == '-' ? Math.min(beforeLast, point) : point;
            if (first <= LAST_UNFOLDABLE && point >= FIRST_UNFOLDABLE) {
                throw new CommandException("ERR a regular expression that ignores case cannot name U+1C80 to U+1C88");
            }
            search.spend(Math.min(point - first, Character.MAX_VALUE));
            beforeLast = last;
            last = point;
        }
    }

    private static CommandException tooLarge() {
        return new CommandException("ERR the regular expression is too large");
    }
}
