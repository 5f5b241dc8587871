package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The labels of a series, which are a list of names and values in turn. In a block, its length and each one's lead. */
final class Labels {
    private Labels() {}

    static long write(Memory memory, List<Slice> labels) {
        long length =
                labels.stream().mapToLong(word -> Integer.BYTES + word.length()).sum();
        long block = memory.allocate(Integer.BYTES + length);
        memory.putInt(block, (int) length);
        long at = block + Integer.BYTES;
        for (Slice word : labels) {
            memory.putInt(at, word.length());
            memory.write(at + Integer.BYTES, word);
            at += Integer.BYTES + word.length();
        }
        return block;
    }

    static List<Slice> read(Memory memory, long block) {
        Slice all = memory.read(block + Integer.BYTES, memory.getInt(block));
        List<Slice> labels = new ArrayList<>();
        for (int at = 0; at < all.length(); ) {
            int start = at + Integer.BYTES;
            at = start + memory.getInt(block, Integer.BYTES + at);
            labels.add(all.part(start, at));
        }
        return labels;
    }

    static @Nullable Slice valueOf(List<Slice> labels, Slice name) {
        for (int i = 0; i < labels.size(); i += 2) {
            if (labels.get(i).equals(name)) {
                return labels.get(i + 1);
            }
        }
        return null;
    }

    /** What the database finds a series by. */
    static List<Slice> terms(List<Slice> labels) {
        return IntStream.range(0, labels.size() / 2)
                .mapToObj(i -> term(labels.get(2 * i), labels.get(2 * i + 1)))
                .toList();
    }

    static Slice term(Slice name, Slice value) {
        return Slice.of(name + "=" + value);
    }

    /** A map, or in RESP2 a list of pairs. */
    static void reply(List<? extends @Nullable Slice> labels, RespWriter reply) {
        beginPairs(labels.size() / 2, reply);
        for (int i = 0; i < labels.size(); i += 2) {
            if (!reply.isResp3()) {
                reply.array(2);
            }
            reply.bulkOrNull(labels.get(i));
            reply.bulkOrNull(labels.get(i + 1));
        }
    }

    static void beginPairs(int count, RespWriter reply) {
        if (reply.isResp3()) {
            reply.map(count);
        } else {
            reply.array(count);
        }
    }
}
