package dev.kermes.protocol.rdb.timeseries;

import dev.kermes.protocol.Slice;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What sums up the samples of a bucket, in the order of the numbers that files give them from 1 on. */
public enum Aggregator {
    MIN("MIN", "dd"),
    MAX("MAX", "dd"),
    SUM("SUM", "d"),
    AVG("AVG", "ddu"),
    COUNT("COUNT", "d"),
    FIRST("FIRST", "du"),
    LAST("LAST", "d"),
    RANGE("RANGE", "dd"),
    STD_P("STD.P", "ddu"),
    STD_S("STD.S", "ddu"),
    VAR_P("VAR.P", "ddu"),
    VAR_S("VAR.S", "ddu"),
    TWA("TWA", "duduuuuuuu"),
    COUNT_NAN("COUNTNAN", "d"),
    COUNT_ALL("COUNTALL", "d");

    public static final int MOST_STATE_WORDS = 10;

    static final List<Aggregator> ALL = List.of(values());

    private final String label;

    /** What a file holds of an open bucket: a letter for each double and each unsigned number. */
    private final String state;

    Aggregator(String label, String state) {
        this.label = label;
        this.state = state;
    }

    public static @Nullable Aggregator named(Slice word) {
        for (Aggregator aggregator : ALL) {
            if (word.is(aggregator.label)) {
                return aggregator;
            }
        }
        return null;
    }

    public static Aggregator numbered(int number) {
        return ALL.get(number - 1);
    }

    public int number() {
        return ALL.indexOf(this) + 1;
    }

    public String label() {
        return label;
    }

    public String lowerCaseLabel() {
        return label.toLowerCase(Locale.ROOT);
    }

    public int stateWords() {
        return state.length();
    }

    public boolean isDouble(int stateWord) {
        return state.charAt(stateWord) == 'd';
    }

    public boolean isCount() {
        return this == COUNT || this == COUNT_NAN || this == COUNT_ALL;
    }
}
