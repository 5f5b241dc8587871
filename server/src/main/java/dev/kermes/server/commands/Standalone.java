package dev.kermes.server.commands;

/** What a server says about replication, cluster and modules when it has none of them. */
final class Standalone {
    private Standalone() {}

    static void register(Commands commands) {
        String replicationId = ProcessInfo.newId();
        commands.info.add("Replication", fields -> {
            fields.put("role", "master");
            fields.put("connected_slaves", 0);
            fields.put("master_failover_state", "no-failover");
            fields.put("master_replid", replicationId);
            fields.put("master_replid2", "0".repeat(replicationId.length()));
            fields.put("master_repl_offset", 0);
            fields.put("second_repl_offset", -1);
            fields.put("repl_backlog_active", false);
            fields.put("repl_backlog_first_byte_offset", 0);
            fields.put("repl_backlog_histlen", 0);
        });
        commands.info.add("Cluster", fields -> fields.put("cluster_enabled", false));
    }
}
