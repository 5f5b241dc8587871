package dev.kermes.server.memory;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Two tables of what the allocator holds: by arena, and by size of block. */
final class Census {
    private Census() {}

    static String of(List<Arena> arenas) {
        StringBuilder text = new StringBuilder(row("arena", "reserved", "resident", "used"));
        Map<Integer, List<Slab>> bySize = new TreeMap<>();
        for (Arena arena : arenas) {
            text.append(row(arena.number, arena.size(), arena.touchedBytes(), arena.usedBytes));
            for (Slab slab : arena.slabs()) {
                bySize.computeIfAbsent(slab.blockSize, size -> new ArrayList<>())
                        .add(slab);
            }
        }
        text.append('\n').append(row("block size", "slabs", "blocks", "in use"));
        bySize.forEach((size, slabs) -> text.append(row(
                size,
                slabs.size(),
                slabs.stream().mapToLong(slab -> slab.blocks).sum(),
                slabs.stream().mapToLong(slab -> slab.used).sum())));
        return text.toString();
    }

    private static String row(Object first, Object second, Object third, Object fourth) {
        return String.format(Locale.ROOT, "%12s %12s %12s %12s\n", first, second, third, fourth);
    }
}
