package dev.kermes.server.metrics;

import java.util.Locale;

/** What can hold up the server's thread: the events of LATENCY, each with what LATENCY DOCTOR says about it. */
public enum Stall {
    COMMAND("""
            Commands ran long, and every other client waited for them. SLOWLOG GET names them.
            Walk large collections and the keyspace in steps (SCAN, HSCAN, a LIMIT), and keep
            scripts and transactions short.
            """),
    FAST_COMMAND("""
            Commands that do very little took long, so the cause is seldom the command: the
            process was paused, swapped out or left without a core. See whether jvm-pause has
            spikes at the same times, and run kermes-latency --intrinsic on this machine.
            """),
    EXPIRE_CYCLE("""
            Removing expired keys took long. They go in small steps, so look for single values
            that are very large: kermes-cli --memkeys lists them.
            """),
    EVICTION_CYCLE("""
            Making room under maxmemory took long. Look for very large values, lower
            maxmemory-eviction-tenacity, and lower maxmemory only a little at a time.
            """),
    ACTIVE_DEFRAG_CYCLE("""
            Moving values together, to give memory back, took long. Its steps are small, so
            suspect swapping or a busy machine.
            """),
    AOF_WRITE("""
            Writing to the append-only file blocked, which the kernel does when the disk is far
            behind. Give the file a faster disk, or one that nothing else writes to.
            """),
    AOF_FSYNC_ALWAYS("""
            With appendfsync always, all clients wait for each sync of the disk. Use a faster
            disk, or appendfsync everysec, with WAITAOF after the writes that must be durable.
            """),
    AOF_FSYNC("""
            The append-only file was synced while clients waited, as it is when a rewrite starts
            or the log is switched on or off. Use a faster disk, or raise
            auto-aof-rewrite-min-size for fewer rewrites.
            """),
    SNAPSHOT_STEP("""
            A step of a background save or rewrite took long. Either one value is very large, or
            the disk was slow to take the finished file.
            """),
    JVM_PAUSE("""
            The JVM stopped to collect garbage. The data is outside its heap, so this comes from
            very large requests or replies, a great many clients, or an application that shares
            the JVM. A heap that has been swapped out makes it far worse.
            """);

    private final String advice;

    Stall(String advice) {
        this.advice = advice;
    }

    /** As LATENCY names it. */
    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    String advice() {
        return advice;
    }
}
