package dev.kermes.server.type.hyperloglog;

import static dev.kermes.server.value.StringType.STRING;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.value.StringValue;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/** PFSELFTEST: counts a million random elements in both forms, in scratch space. */
final class HyperLogLogSelfTest {
    private static final int ELEMENTS = 1_000_000;

    /** Leaves the sparse form alone for the first 10,000 elements. */
    private static final int SPARSE_MAX_BYTES = 12_000;

    /** Six standard errors. */
    private static final double TOLERANCE = 6 * 1.04 / Math.sqrt(Registers.COUNT);

    private HyperLogLogSelfTest() {}

    static void run(Keyspace keys, RespWriter reply) {
        try (Edit<StringValue> first = keys.replace(new Slice(), STRING);
                Edit<StringValue> second = keys.replace(new Slice(), STRING)) {
            HyperLogLog sparse = create(first.value());
            HyperLogLog dense = create(second.value());
            dense.makeDense();
            ByteBuffer element = ByteBuffer.allocate(Long.BYTES);
            Slice bytes = Slice.of(element.array());
            long start = keys.memory().random().nextLong();
            int checkpoint = 1;
            for (int count = 1; count <= ELEMENTS; count++) {
                element.putLong(0, start + count);
                require(sparse.add(bytes) == dense.add(bytes), "the forms disagree on an element", count);
                if (count == checkpoint) {
                    compare(sparse, dense, count);
                    checkpoint *= 10;
                }
            }
        }
        reply.ok();
    }

    private static HyperLogLog create(StringValue text) {
        HyperLogLog sketch = new HyperLogLog(text, () -> SPARSE_MAX_BYTES);
        sketch.create(text);
        return sketch;
    }

    private static void compare(HyperLogLog sparse, HyperLogLog dense, int count) {
        Registers one = new Registers();
        Registers other = new Registers();
        sparse.addTo(one);
        dense.addTo(other);
        require(
                IntStream.range(0, Registers.COUNT).allMatch(i -> one.get(i) == other.get(i)),
                "registers differ",
                count);
        require(sparse.estimate() == dense.estimate(), "estimates differ", count);
        // Among a few elements, two or three may share their registers with others.
        require(
                Math.abs(dense.estimate() - count) <= Math.min(3, count / 2) + TOLERANCE * count,
                "too big an error",
                count);
    }

    private static void require(boolean holds, String fault, int count) {
        if (!holds) {
            throw new CommandException("TESTFAILED " + fault + " after " + count + " elements");
        }
    }
}
