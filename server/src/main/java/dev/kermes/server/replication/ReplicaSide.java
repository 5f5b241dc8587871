package dev.kermes.server.replication;

/** What the primary's side needs of the replica's side. */
interface ReplicaSide {
    boolean isReplica();

    /** Whether a replica is applying its primary's stream, and so can serve replicas of its own. */
    boolean isLinkUp();

    /** The database that the primary's stream has selected at the history's offset. */
    int database();

    /** While FAILOVER runs, this is not {@code no-failover}, no PING is sent, and no replica may sync. */
    String failoverState();

    /** The primary has sent PSYNC with FAILOVER and the right id: this replica is to promote itself at once. */
    void takeOver();
}
