package dev.kermes.checkrdb;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.ArrayWriter;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.RdbWriter;
import dev.kermes.protocol.rdb.StreamId;
import dev.kermes.protocol.rdb.StreamWriter;
import dev.kermes.protocol.rdb.module.ModuleData;
import java.util.Base64;
import java.util.List;
import java.util.Random;

/** Random values of the kinds that Redis 8.8 and Valkey 9 have added to a snapshot. */
final class NewerValues {
    private NewerValues() {}

    static RdbEncoding pick(int version, Random random) {
        List<RdbEncoding> encodings = version == Rdb.VALKEY_VERSION
                ? List.of(RdbEncoding.HASH_EXPIRING_VALKEY, RdbEncoding.STREAM_3, RdbEncoding.MODULE)
                : List.of(RdbEncoding.ARRAY, RdbEncoding.HASH_EXPIRING, RdbEncoding.STREAM_5, RdbEncoding.MODULE);
        return encodings.get(random.nextInt(encodings.size()));
    }

    static void metadata(RdbWriter out, String text) {
        out.raw(Slice.of(new byte[] {(byte) Rdb.KEY_METADATA, 1, 0x08, 0x35, (byte) 0xc4, 0x28}));
        items(out, Slice.of(text));
    }

    static void write(RdbWriter out, RdbEncoding encoding, int valueBytes, Random random) {
        byte[] noise = new byte[1 + random.nextInt(valueBytes)];
        random.nextBytes(noise);
        Slice text = Slice.of(Base64.getEncoder().encode(noise));
        long deadlineMs = 4102444800000L + noise.length;
        switch (encoding) {
            case ARRAY -> {
                ArrayWriter array = new ArrayWriter(out);
                array.begin(3, random.nextBoolean() ? Rdb.NONE : 2);
                array.element(0, Slice.of("first"));
                array.element(2, text);
                array.element(3 + noise.length, Slice.of("last"));
            }
            case HASH_EXPIRING, HASH_EXPIRING_VALKEY -> hash(out, encoding, text, deadlineMs, random.nextBoolean());
            case MODULE -> {
                out.count(ModuleData.id("other-mod", 0));
                items(out, Slice.of(noise));
            }
            default -> stream(out, encoding, text, random.nextBoolean());
        }
    }

    private static void hash(RdbWriter out, RdbEncoding encoding, Slice text, long deadlineMs, boolean firstStays) {
        boolean isValkeys = encoding == RdbEncoding.HASH_EXPIRING_VALKEY;
        if (!isValkeys) {
            out.earliestFieldExpiry(deadlineMs);
        }
        out.count(2);
        for (int i = 0; i < 2; i++) {
            long expiresAtMs = firstStays == (i == 0) ? Rdb.NONE : deadlineMs;
            if (!isValkeys) {
                out.fieldExpiry(expiresAtMs, deadlineMs);
            }
            out.string(Slice.of("field" + i));
            out.string(text);
            if (isValkeys) {
                out.valkeyFieldExpiry(expiresAtMs);
            }
        }
    }

    private static void stream(RdbWriter out, RdbEncoding encoding, Slice text, boolean isUsed) {
        StreamWriter stream = new StreamWriter(out, encoding);
        StreamId id = new StreamId(1_700_000_000_000L + text.length(), 0);
        boolean isNewest = encoding == RdbEncoding.STREAM_5;
        int uses = isUsed && isNewest ? 1 : 0;
        out.count(1);
        stream.node(id, 1, 1);
        stream.word(Slice.of("field").array(), 0, "field".length());
        stream.entry(id.ms(), id.sequence(), 0);
        stream.word(text.array(), text.offset(), text.length());
        stream.endNode(out::string);
        stream.counters(1, id, id, StreamId.MIN, 1, uses);
        if (uses > 0) {
            stream.group(Slice.of("group"), id, 1, 1);
            stream.pending(id, 0, 1);
            out.count(0);
            out.count(1);
            stream.released(id);
        }
        if (isNewest) {
            stream.idempotence(100, 100, uses);
            if (uses > 0) {
                stream.producer(Slice.of("producer"), 1);
                stream.produced(Slice.of("request"), id);
            }
            stream.idempotenceCounters(uses, 0);
        }
    }

    private static void items(RdbWriter out, Slice text) {
        out.count(ModuleData.UNSIGNED);
        out.count(text.length());
        out.count(ModuleData.STRING);
        out.string(text);
        out.count(ModuleData.END);
    }
}
