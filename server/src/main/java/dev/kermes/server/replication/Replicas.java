package dev.kermes.server.replication;

import dev.kermes.server.commands.Session;
import dev.kermes.server.config.Config;
import java.util.ArrayList;
import java.util.List;

/** The replicas of this server. */
final class Replicas {
    private final List<Replica> all = new ArrayList<>();

    Replicas(Config config, Backlog backlog) {
        backlog.beforeGrowing(() -> backlog.trim(backlog.end() - config.replBacklogSize.get()));
    }

    /** Those that have their copy, and get the stream. */
    List<Replica> online() {
        return List.copyOf(all);
    }

    void dropAll() {
        online().stream().map(Replica::session).forEach(Session::expel);
    }
}
