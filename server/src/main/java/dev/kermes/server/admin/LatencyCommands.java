package dev.kermes.server.admin;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.metrics.LatencyEvents;
import dev.kermes.server.metrics.LatencyEvents.History;
import dev.kermes.server.metrics.LatencyEvents.Spike;
import dev.kermes.server.metrics.LatencyReports;
import java.util.List;
import java.util.Map;

/** The subcommands of LATENCY that show what has held up the server. */
public final class LatencyCommands {
    private final Config config;
    private final Map<String, History> events;

    public LatencyCommands(Config config, LatencyEvents latency) {
        this.config = config;
        events = latency.byName();
        config.latencyMonitorThreshold.follow(latency::setThresholdMs);
    }

    public void register(Handlers handlers) {
        handlers.add("LATENCY LATEST", this::latest);
        handlers.add("LATENCY HISTORY", this::history);
        handlers.add("LATENCY RESET", this::reset);
        handlers.add("LATENCY GRAPH", this::graph);
        handlers.add(
                "LATENCY DOCTOR",
                (args, keys, reply) -> reply.verbatim(
                        LatencyReports.diagnosis(events, config.latencyMonitorThreshold.get(), keys.nowMs() / 1000)));
    }

    private void latest(Args args, Keyspace keys, RespWriter reply) {
        reply.array(events.size());
        events.forEach((name, history) -> {
            reply.array(4);
            reply.bulk(name);
            write(history.latest(), reply);
            reply.integer(history.worstMs());
        });
    }

    private void history(Args args, Keyspace keys, RespWriter reply) {
        History history = events.get(args.excerpt(2));
        List<Spike> spikes = history == null ? List.of() : history.spikes();
        reply.array(spikes.size());
        for (Spike spike : spikes) {
            reply.array(2);
            write(spike, reply);
        }
    }

    private void reset(Args args, Keyspace keys, RespWriter reply) {
        int before = events.size();
        if (args.count() == 2) {
            events.clear();
        }
        args.from(2).forEach(name -> events.remove(Args.excerpt(name)));
        reply.integer(before - events.size());
    }

    private void graph(Args args, Keyspace keys, RespWriter reply) {
        String name = args.excerpt(2);
        History history = events.get(name);
        if (history == null) {
            throw new CommandException("ERR No samples available for event '" + name + "'");
        }
        reply.verbatim(LatencyReports.graph(name, history, keys.nowMs() / 1000));
    }

    private static void write(Spike spike, RespWriter reply) {
        reply.integer(spike.unixSeconds());
        reply.integer(spike.ms());
    }
}
