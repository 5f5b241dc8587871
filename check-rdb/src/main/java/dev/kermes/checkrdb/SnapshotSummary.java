package dev.kermes.checkrdb;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbKey;
import dev.kermes.protocol.rdb.RdbType;
import dev.kermes.repair.RepairReport;
import dev.kermes.repair.snapshot.SnapshotCheck;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;

/** Keys, expiries and bytes by database and type, and the largest keys. Bytes are those in the file. */
final class SnapshotSummary implements SnapshotCheck.KeyListener {
    private static final int LARGEST = 10;
    private static final String TOTALS_ROW = "%8s  %-6s  %12s  %12s  %12s  %14s";
    private static final String LARGEST_ROW = "%8s  %-6s  %12s  %14s  %s";

    private static final class Totals {
        long keys;
        long expiring;
        long expired;
        long bytes;
    }

    private record Large(int database, RdbType type, Slice name, long elements, long bytes) {}

    private final long nowMs = System.currentTimeMillis();
    private final Map<Integer, Map<RdbType, Totals>> databases = new TreeMap<>();
    private final PriorityQueue<Large> largest = new PriorityQueue<>(Comparator.comparingLong(Large::bytes));

    @Override
    public void onKey(RdbKey key, long bytes, long elements) {
        Totals totals = databases
                .computeIfAbsent(key.database(), database -> new EnumMap<>(RdbType.class))
                .computeIfAbsent(key.type(), type -> new Totals());
        totals.keys++;
        totals.bytes += bytes;
        if (key.expiresAtMs() != Rdb.NONE) {
            totals.expiring++;
            totals.expired += key.expiresAtMs() < nowMs ? 1 : 0;
        }
        if (largest.size() < LARGEST || bytes > largest.element().bytes()) {
            Slice name = key.name().part(0, Math.min(key.name().length(), RepairReport.MAX_KEPT_NAME));
            largest.add(new Large(key.database(), key.type(), name.copy(), elements, bytes));
            if (largest.size() > LARGEST) {
                largest.remove();
            }
        }
    }

    void reportTo(RepairReport report) {
        if (databases.isEmpty()) {
            return;
        }
        report.say("");
        report.say(TOTALS_ROW.formatted("database", "type", "keys", "with expiry", "expired", "bytes"));
        databases.forEach((database, types) -> types.forEach((type, totals) -> report.add(
                "totals",
                TOTALS_ROW.formatted(
                        database, type.label(), totals.keys, totals.expiring, totals.expired, totals.bytes),
                Map.of(
                        "database",
                        database,
                        "type",
                        type.label(),
                        "keys",
                        totals.keys,
                        "withExpiry",
                        totals.expiring,
                        "expired",
                        totals.expired,
                        "bytes",
                        totals.bytes))));
        report.say("");
        report.say(LARGEST_ROW.formatted("database", "type", "elements", "bytes", "largest keys"));
        largest.stream()
                .sorted(Comparator.comparingLong(Large::bytes).reversed())
                .forEach(key -> {
                    Object elements = key.type() == RdbType.STRING ? "" : key.elements();
                    report.add(
                            "largest",
                            LARGEST_ROW.formatted(
                                    key.database(), key.type().label(), elements, key.bytes(), RdbKey.show(key.name())),
                            Map.of(
                                    "database",
                                    key.database(),
                                    "type",
                                    key.type().label(),
                                    "key",
                                    key.name(),
                                    "elements",
                                    key.elements(),
                                    "bytes",
                                    key.bytes()));
                });
        report.say("");
    }
}
