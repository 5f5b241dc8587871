package dev.kermes.server.dispatch;

/** What commands that wait for replicas need to know of them. Offsets are those of the replication stream. */
public interface ReplicaProgress {
    /** Whether this server is itself a replica. */
    boolean isReplica();

    long offset();

    /** How many replicas have applied the stream up to an offset, or even have it in their AOF on disk. */
    int reached(long offset, boolean onDisk);

    /** A wait with a timeout ends early once so many have acknowledged, since no more are worth waiting for. */
    default int worthAwaiting() {
        return Integer.MAX_VALUE;
    }

    /** How many replicas have yet to acknowledge an offset. */
    int behind(long offset);

    /** Has replicas acknowledge at once, and not only at their next second. */
    void askForAcks();

    /** The same without delay, for one who is about to pause writes. Call it between transactions. */
    void askForAcksNow();
}
