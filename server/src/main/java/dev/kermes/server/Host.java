package dev.kermes.server;

import dev.kermes.server.log.Log;
import dev.kermes.server.memory.HeapShares;
import java.nio.file.FileSystem;
import java.security.SecureRandom;
import java.time.InstantSource;

/**
 * What a server takes from the process around it.
 *
 * @param memoryBudget the most bytes that the data may take
 * @param clock what expiry and clients' timeouts go by
 * @param linkClock what replication and a sentinel go by, so that they work on when a test stops or moves the other
 * @param seed what decides hash order and random picks, and so must be secret
 * @param ownsJvm whether the server may ask for garbage collections, which would stall anything else in the JVM
 */
public record Host(
        long memoryBudget,
        InstantSource clock,
        InstantSource linkClock,
        Log log,
        FileSystem files,
        long seed,
        boolean ownsJvm) {
    /** With one clock for everything. */
    public Host(long memoryBudget, InstantSource clock, Log log, FileSystem files, long seed, boolean ownsJvm) {
        this(memoryBudget, clock, clock, log, files, seed, ownsJvm);
    }

    /** With real time for the links, and a secret seed. */
    public Host(long memoryBudget, InstantSource clock, Log log, FileSystem files, boolean ownsJvm) {
        this(memoryBudget, clock, InstantSource.system(), log, files, new SecureRandom().nextLong(), ownsJvm);
    }

    /** How much of the heap buffers may take. */
    long heapShare() {
        return HeapShares.forBuffers(ownsJvm);
    }
}
