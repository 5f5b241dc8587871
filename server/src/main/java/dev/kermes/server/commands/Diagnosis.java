package dev.kermes.server.commands;

import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.Keyspace;

/** Puts together the commands that tell what the server is and how it is doing. */
final class Diagnosis {
    private Diagnosis() {}

    static void register(Commands commands, Config config, Keyspace keys, Meter meter) {
        config.latencyMonitorThreshold.follow(commands.latency::setThresholdMs);
        new ProcessInfo(keys).addTo(commands.info);
        meter.addTo(commands.info);
        Standalone.register(commands);
    }
}
