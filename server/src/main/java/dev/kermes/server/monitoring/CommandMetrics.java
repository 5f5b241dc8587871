package dev.kermes.server.monitoring;

import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.Flag;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.command.Info;
import dev.kermes.server.command.ServerStats;
import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.Prefetcher;
import dev.kermes.server.log.Log;
import dev.kermes.server.metrics.LatencyEvents;
import dev.kermes.server.metrics.Stall;
import dev.kermes.server.session.Session;
import java.time.InstantSource;

/** Takes note of how each command ended, for INFO, SLOWLOG and LATENCY. */
public final class CommandMetrics {
    public final CommandStats commands;
    public final ErrorStats errors;

    private final SlowLog slowLog;
    private final ServerStats stats;
    private final LatencyEvents latency;

    public CommandMetrics(Config config, ServerStats stats, LatencyEvents latency, InstantSource clock, Log log) {
        this.stats = stats;
        this.latency = latency;
        slowLog = new SlowLog(config, clock);
        commands = new CommandStats(config);
        errors = new ErrorStats(log);
        stats.onReset(commands::reset);
        stats.onReset(errors::reset);
    }

    public void register(Handlers handlers, Info info) {
        slowLog.register(handlers);
        handlers.add("LATENCY HISTOGRAM", (args, keys, reply) -> commands.histograms(args, reply));
        commands.addTo(info);
        errors.addTo(info);
    }

    void addBusyTime(long ns) {
        stats.commandNs += ns;
    }

    /** Whether all calls of the command take about as long, and a batch of quick ones is too short for SLOWLOG. */
    boolean mayTimeTogether(CommandSpec spec) {
        return spec.usesData()
                && (spec.has(Flag.FAST) || spec.has(Flag.QUICK))
                && !slowLog.isSlow(Prefetcher.BATCH * CommandTimer.QUICK_NS);
    }

    void onQuickEnds(CommandSpec spec, int calls, long eachNs) {
        stats.commands += calls;
        stats.commandNs += calls * eachNs;
        commands.count(spec, calls, eachNs, false);
    }

    public void onEnd(Session session, CommandSpec spec, Request request, long elapsedNs, boolean failed) {
        stats.commands++;
        commands.count(spec, 1, elapsedNs, failed);
        if (slowLog.isSlow(elapsedNs)) {
            slowLog.add(session, spec, request, elapsedNs);
        }
        if (latency.isSpike(elapsedNs)) {
            latency.record(spec.has(Flag.FAST) ? Stall.FAST_COMMAND : Stall.COMMAND, elapsedNs);
        }
    }
}
