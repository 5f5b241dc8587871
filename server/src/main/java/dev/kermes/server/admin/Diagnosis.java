package dev.kermes.server.admin;

import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.monitoring.CommandMetrics;

/** Puts together the commands that tell what the server is and how it is doing. */
final class Diagnosis {
    private Diagnosis() {}

    static void register(Commands commands, Config config, Keyspace keys, CommandMetrics metrics) {
        new ProcessInfo(keys, config.mode()).addTo(commands.info);
        metrics.register(commands.handlers, commands.info);
        new LatencyCommands(config, commands.latency).register(commands.handlers);
        commands.handlers.add("LOLWUT", Lolwut::run);
        StandaloneCommands.register(commands, config.clusterEnabled.get());
    }
}
