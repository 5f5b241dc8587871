package dev.kermes.server.replication;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.commands.Info;

/** What the primary's side needs of the replica's side. The defaults are those of a server that follows nobody. */
interface Upstream {
    default boolean isReplica() {
        return false;
    }

    /** Whether a replica is applying its primary's stream, and so can serve replicas of its own. */
    default boolean isLinkUp() {
        return false;
    }

    /** The database that the primary's stream has selected at the history's offset. */
    default int database() {
        return 0;
    }

    /** The lines of INFO replication between a replica's {@code role} and {@code connected_slaves}. */
    default void describe(Info.Fields fields) {}

    /** A replica's whole reply to ROLE. */
    default void role(RespWriter reply) {}

    /** While FAILOVER runs, this is another word, no PING is sent, and no replica may sync. */
    default String failoverState() {
        return "no-failover";
    }

    /** The primary has sent PSYNC with FAILOVER and the right id: this replica is to promote itself at once. */
    default void takeOver() {}

    /** The primary has sent REPLCONF GETACK. */
    default void onAckWanted() {}
}
