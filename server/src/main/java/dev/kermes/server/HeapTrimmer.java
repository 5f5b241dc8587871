package dev.kermes.server;

import dev.kermes.server.keyspace.Upkeep;
import java.util.function.LongSupplier;

/**
 * Gives the heap back after a large request or reply. Ordinary commands allocate so little that the collection which
 * would shrink it might never come.
 */
final class HeapTrimmer implements Upkeep {
    private static final long USUAL_BYTES = 64 << 20;
    private static final int QUIET_TICKS = 50;

    private final LongSupplier clientBytes;
    private long heapAfterTrim;
    private int quietTicks;

    HeapTrimmer(LongSupplier clientBytes) {
        this.clientBytes = clientBytes;
    }

    @Override
    public void tick() {
        boolean swollen = Runtime.getRuntime().totalMemory() > USUAL_BYTES + heapAfterTrim;
        quietTicks = swollen && clientBytes.getAsLong() < USUAL_BYTES / 4 ? quietTicks + 1 : 0;
        if (quietTicks == QUIET_TICKS) {
            System.gc();
            heapAfterTrim = Runtime.getRuntime().totalMemory();
        }
    }
}
