package dev.kermes.raft;

import dev.kermes.server.config.Config;
import dev.kermes.server.consensus.Consensus;

/** What the server finds when it loads this module. */
public final class RaftFactory implements Consensus.Factory {
    public RaftFactory() {}

    @Override
    public Consensus create(Config config, Consensus.Dependencies server) {
        // Ratis looks its classes up through the loader of the thread that first uses it.
        Thread.currentThread().setContextClassLoader(RaftFactory.class.getClassLoader());
        return new RaftMode(config, server);
    }
}
