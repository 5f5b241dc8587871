package dev.kermes.server.memory;

import dev.kermes.benchmarks.StructureBenchmark;
import dev.kermes.protocol.Slice;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;

/** The hash table of keys and of large collections. Each time includes the hashing of the key. */
public class TableBenchmark extends StructureBenchmark {
    private static final Table.Layout ITEM_IS_KEY = new Table.Layout() {
        @Override
        public boolean hasKey(Memory memory, long item, Slice key) {
            return memory.matches(item, key);
        }

        @Override
        public Slice key(Memory memory, long item) {
            return memory.read(item, NAME_BYTES);
        }
    };

    private final Table table = Table.create(memory, ITEM_IS_KEY, memory.allocate(Table.HEADER_BYTES));

    @Setup
    public void fill() {
        for (int number = 0; number < size; number++) {
            Slice key = name(number);
            long item = memory.allocate(NAME_BYTES);
            memory.write(item, key);
            add(memory.hash(key), item);
        }
    }

    @Benchmark
    public long findPresent() {
        Slice key = name(any());
        return table.find(key, memory.hash(key));
    }

    @Benchmark
    public long findAbsent() {
        Slice key = name(size + any());
        return table.find(key, memory.hash(key));
    }

    @Benchmark
    public void removeAndAdd() {
        Slice key = name(any());
        long hash = memory.hash(key);
        long item = table.find(key, hash);
        table.remove(hash, item);
        add(hash, item);
    }

    private void add(long hash, long item) {
        table.makeRoom(hash);
        table.add(hash, item);
    }
}
