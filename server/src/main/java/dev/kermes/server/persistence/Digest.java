package dev.kermes.server.persistence;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.BloomShape;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.value.Elements;
import dev.kermes.server.type.stream.StreamVisitor;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/**
 * DEBUG DIGEST: a fingerprint of the data that equals Redis's, so that two servers can be compared. It is 20 bytes of
 * SHA-1. Things in no order are folded in with XOR, and things in order are hashed again after each.
 */
final class Digest {
    /** By the numbers that Redis's types have in a digest. */
    private static final List<String> TYPES =
            List.of("string", "list", "set", "zset", "hash", BloomShape.TYPE, "stream");

    private static final Slice EXPIRES = Slice.of("!!expire!!");
    private static final Slice FIELD_EXPIRES = Slice.of("!!hexpire!!");

    private final MessageDigest sha1;
    private byte[] bytes = new byte[20];

    private Digest(MessageDigest sha1) {
        this.sha1 = sha1;
    }

    static void register(Handlers handlers) {
        handlers.add(
                "DEBUG DIGEST", (args, keys, reply) -> reply.status(ofAll(keys).hex()));
        handlers.add("DEBUG DIGEST-VALUE", Digest::digestValue);
    }

    private static void digestValue(Args args, Keyspace keys, RespWriter reply) {
        reply.array(args.count() - 2);
        for (Slice key : args.from(2)) {
            Entry entry = keys.findEvenIfDue(key);
            reply.status((entry == null ? empty() : empty().withValue(entry)).hex());
        }
    }

    private static Digest ofAll(Keyspace keys) {
        Digest all = empty();
        for (int database = 0; database < keys.databaseCount(); database++) {
            if (keys.size(database) > 0) {
                all.then(database);
                keys.forEachEvenIfDue(
                        database,
                        entry -> all.with(all.fresh().then(entry.key()).withValue(entry)));
            }
        }
        return all;
    }

    private static Digest empty() {
        try {
            return new Digest(MessageDigest.getInstance("SHA-1"));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-1", e);
        }
    }

    private Digest withValue(Entry entry) {
        String type = entry.type().label();
        then(TYPES.indexOf(type));
        entry.value().exportAll(new Elements() {
            @Override
            public void element(Slice element) {
                if (type.equals("set")) {
                    with(element);
                } else {
                    then(element);
                }
            }

            @Override
            public void field(Slice field, Slice value) {
                with(fresh().then(field).then(value));
            }

            /** RedisBloom gives all filters one digest, which would hide a difference. */
            @Override
            public void bloom(BloomShape shape) {
                then(shape.header());
            }

            @Override
            public void bloomBits(long offset, Slice bits) {
                then(bits);
            }

            @Override
            public StreamVisitor streamParts() {
                return (id, words) -> {
                    then(Slice.of(id.toString().replace('-', '.')));
                    words.forEach(Digest.this::then);
                };
            }

            @Override
            public void expiringField(Slice field, Slice value, long deadlineMs) {
                Digest one = fresh().then(field).then(value);
                one.with(FIELD_EXPIRES);
                with(one);
            }

            @Override
            public void scored(Slice member, double score) {
                field(member, Slice.of(Doubles.shortest(score)));
            }
        });
        if (entry.hasDeadline()) {
            with(EXPIRES);
        }
        return this;
    }

    private Digest fresh() {
        return new Digest(sha1);
    }

    private void with(Digest other) {
        with(Slice.of(other.bytes));
    }

    private void with(Slice data) {
        sha1.update(data.array(), data.offset(), data.length());
        byte[] hash = sha1.digest();
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] ^= hash[i];
        }
    }

    private Digest then(Slice data) {
        with(data);
        bytes = sha1.digest(bytes);
        return this;
    }

    private void then(int number) {
        then(Slice.of(ByteBuffer.allocate(4).putInt(number).array()));
    }

    private String hex() {
        return HexFormat.of().formatHex(bytes);
    }
}
