package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.timeseries.Rule;
import dev.kermes.server.memory.Memory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The block that holds a series's rules and the name of its source: a header, each {@link StoredRule}, and the names. */
final class RuleBlock {
    private static final int COUNT = 0;

    /** Negative if there is none. The name follows the rules. */
    private static final int SOURCE_LENGTH = 4;

    private static final int RULES = 8;

    private RuleBlock() {}

    static long write(Memory memory, @Nullable Slice source, List<Rule> rules) {
        long names = offsetOf(rules.size()) + (source == null ? 0 : source.length());
        long block = memory.allocate(names
                + rules.stream().mapToLong(rule -> rule.destination().length()).sum());
        memory.putInt(block + COUNT, rules.size());
        memory.putInt(block + SOURCE_LENGTH, source == null ? -1 : source.length());
        if (source != null) {
            memory.write(block + offsetOf(rules.size()), source);
        }
        for (int i = 0; i < rules.size(); i++) {
            rule(memory, block, i).create(rules.get(i), block + names);
            names += rules.get(i).destination().length();
        }
        return block;
    }

    static int count(Memory memory, long block) {
        return memory.getInt(block, COUNT);
    }

    static StoredRule rule(Memory memory, long block, int index) {
        return new StoredRule(memory, block + offsetOf(index));
    }

    static @Nullable Slice source(Memory memory, long block) {
        int length = memory.getInt(block, SOURCE_LENGTH);
        return length < 0 ? null : memory.read(block + offsetOf(count(memory, block)), length);
    }

    private static long offsetOf(int index) {
        return RULES + (long) index * StoredRule.BYTES;
    }
}
