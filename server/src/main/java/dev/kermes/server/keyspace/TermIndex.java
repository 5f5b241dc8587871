package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.OutOfSpace;
import dev.kermes.server.value.Elements;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds the keys of one database by the terms of their {@link Indexed} values. It is a sorted set with a member for each
 * term of each key: the term's hash and the key, scored by that hash. So the keys of a term lie together and in order,
 * and are counted without being read. Two terms may share a hash, so a caller must check what it finds.
 */
public final class TermIndex {
    /** About what a member takes with its places in the table and the tree, apart from the key. */
    private static final int MEMBER_BYTES = 56;

    /** A score holds so many exactly. */
    private static final int HASH_BITS = 53;

    final KeyTree tree;
    private final Memory memory;

    TermIndex(Memory memory) {
        this.memory = memory;
        tree = new KeyTree(memory);
    }

    static long bytesOf(int terms, int keyLength) {
        return (long) terms * (MEMBER_BYTES + keyLength);
    }

    /** A key counts once for each of the terms that it has. */
    public long count(List<Slice> terms) {
        return tree.size() == 0
                ? 0
                : terms.stream()
                        .mapToLong(term -> rankOf(term, true) - rankOf(term, false))
                        .sum();
    }

    /** The keys that have any of the terms, in order. Some may be hidden, or past their time. */
    public List<Slice> keys(List<Slice> terms) {
        List<Slice> keys = new ArrayList<>();
        Elements collector = new Elements() {
            @Override
            public void scored(Slice member, double hash) {
                keys.add(member.part(Long.BYTES, member.length()).copy());
            }
        };
        for (Slice term : tree.size() == 0 ? List.<Slice>of() : terms) {
            long first = rankOf(term, false);
            tree.set().range(first, rankOf(term, true) - first, false, collector);
        }
        return terms.size() == 1 ? keys : keys.stream().sorted().distinct().toList();
    }

    /** If it fails, nothing changed. */
    void add(Slice key, List<Slice> terms) {
        BitSet added = new BitSet();
        try {
            for (int next = 0; next < terms.size(); next++) {
                long hash = hash(terms.get(next));
                added.set(next); // Its removal also frees a set that was made in vain.
                added.set(next, Double.isNaN(tree.set().put(member(hash, key), (double) hash)));
            }
        } catch (OutOfSpace e) {
            added.stream().forEach(index -> tree.remove(member(hash(terms.get(index)), key)));
            throw e;
        }
    }

    /** Takes a key from under those terms that are not also {@code kept}. Never fails. */
    void remove(Slice key, List<Slice> terms, List<Slice> kept) {
        Set<Long> keptHashes = kept.stream().map(this::hash).collect(Collectors.toSet());
        terms.stream()
                .map(this::hash)
                .filter(hash -> !keptHashes.contains(hash))
                .forEach(hash -> tree.remove(member(hash, key)));
    }

    private long rankOf(Slice term, boolean after) {
        return tree.set().countBelow((double) hash(term), after);
    }

    private long hash(Slice term) {
        return memory.hash(term) >>> (Long.SIZE - HASH_BITS);
    }

    private static Slice member(long hash, Slice key) {
        return Slice.of(ByteBuffer.allocate(Long.BYTES + key.length())
                .putLong(hash)
                .put(key.array(), key.offset(), key.length())
                .array());
    }
}
