package dev.kermes.server.cluster.bus;

/** What a message or a line of nodes.conf says of a node, in the order of the line. */
enum NodeFlag {
    MYSELF(16, "myself"),
    PRIMARY(1, "master"),
    REPLICA(2, "slave"),
    SUSPECTED(4, "fail?"),
    FAILED(8, "fail"),
    HANDSHAKE(32, "handshake"),
    NO_ADDRESS(64, "noaddr"),
    NO_FAILOVER(512, "nofailover");

    final int bit;
    final String word;

    NodeFlag(int bit, String word) {
        this.bit = bit;
        this.word = word;
    }

    static int of(ClusterNode node) {
        return MYSELF.when(node.isMyself)
                | PRIMARY.when(node.isPrimary())
                | REPLICA.when(node.isReplica())
                | SUSPECTED.when(node.isSuspected)
                | FAILED.when(node.hasFailed())
                | HANDSHAKE.when(node.isInHandshake())
                | NO_ADDRESS.when(!node.hasAddress())
                | NO_FAILOVER.when(node.isFailoverOff);
    }

    static ClusterNode.Role role(int flags) {
        if (REPLICA.isIn(flags)) {
            return ClusterNode.Role.REPLICA;
        }
        return PRIMARY.isIn(flags) ? ClusterNode.Role.PRIMARY : ClusterNode.Role.UNKNOWN;
    }

    boolean isIn(int flags) {
        return (flags & bit) != 0;
    }

    private int when(boolean holds) {
        return holds ? bit : 0;
    }
}
