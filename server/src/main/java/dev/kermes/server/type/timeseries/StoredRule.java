package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.timeseries.Aggregator;
import dev.kermes.protocol.rdb.timeseries.Rule;
import dev.kermes.server.memory.Memory;
import java.util.List;
import java.util.stream.IntStream;

/** A view of one rule in a {@link RuleBlock}, with its open bucket. */
record StoredRule(Memory memory, long address) {
    private static final int BUCKET_MS = 0;
    private static final int ALIGNMENT = 8;
    private static final int OPEN_START = 16;

    /** How far on the name of the destination lies. */
    private static final int NAME_DISTANCE = 24;

    private static final int NAME_LENGTH = 28;
    private static final int AGGREGATOR = 32;
    private static final int FILLED = 36;
    private static final int STATE = 40;

    static final int BYTES = STATE + Aggregator.MOST_STATE_WORDS * Long.BYTES;

    void create(Rule rule, long nameAddress) {
        memory.putLong(address, BUCKET_MS, rule.bucketMs());
        memory.putLong(address, ALIGNMENT, rule.alignment());
        memory.putLong(address, OPEN_START, rule.openStart());
        memory.putInt(address + NAME_DISTANCE, (int) (nameAddress - address));
        memory.putInt(address + NAME_LENGTH, rule.destination().length());
        memory.putInt(address + AGGREGATOR, rule.aggregator().number());
        memory.putInt(address + FILLED, rule.filled() ? 1 : 0);
        for (int word = 0; word < rule.state().size(); word++) {
            setWord(word, rule.state().get(word));
        }
        memory.write(nameAddress, rule.destination());
    }

    Rule describe() {
        List<Long> state = IntStream.range(0, aggregator().stateWords())
                .mapToObj(this::word)
                .toList();
        return new Rule(
                destination(),
                aggregator(),
                buckets().lengthMs(),
                buckets().alignment(),
                openStart(),
                isFilled(),
                state);
    }

    Slice destination() {
        return memory.read(address + memory.getInt(address, NAME_DISTANCE), memory.getInt(address, NAME_LENGTH));
    }

    Aggregator aggregator() {
        return Aggregator.numbered(memory.getInt(address, AGGREGATOR));
    }

    Buckets buckets() {
        return new Buckets(memory.getLong(address, BUCKET_MS), memory.getLong(address, ALIGNMENT));
    }

    /** See {@link Rule#openStart}. */
    long openStart() {
        return memory.getLong(address, OPEN_START);
    }

    /** Gives an accumulator of the rule's aggregator the state of the open bucket. */
    void load(Accumulator bucket) {
        for (int word = 0; word < bucket.aggregator.stateWords(); word++) {
            bucket.setWord(word, word(word));
        }
        bucket.filled = isFilled();
    }

    void save(Accumulator bucket, long start) {
        for (int word = 0; word < bucket.aggregator.stateWords(); word++) {
            setWord(word, bucket.word(word));
        }
        memory.putInt(address + FILLED, bucket.filled ? 1 : 0);
        memory.putLong(address, OPEN_START, start);
    }

    private boolean isFilled() {
        return memory.getInt(address, FILLED) != 0;
    }

    private long word(int index) {
        return memory.getLong(address, STATE + index * Long.BYTES);
    }

    private void setWord(int index, long word) {
        memory.putLong(address, STATE + index * Long.BYTES, word);
    }
}
