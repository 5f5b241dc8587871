package dev.kermes.server.admin;

import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.Compactor;
import dev.kermes.server.keyspace.EvictionPolicy;
import dev.kermes.server.keyspace.Evictor;
import dev.kermes.server.keyspace.Expirer;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.keyspace.LazyFreer;
import dev.kermes.server.keyspace.LazyFreer.Cause;
import dev.kermes.server.keyspace.Upkeep;
import dev.kermes.server.metrics.Stall;
import dev.kermes.server.metrics.TimedUpkeep;
import java.util.List;
import java.util.function.LongSupplier;

/** Puts together eviction, lazy freeing and compaction, with their directives and commands. */
public final class MemoryControl {
    public final Evictor evictor;

    private final Commands commands;
    private final Config config;
    private final Keyspace keys;
    private final Compactor compactor;
    private final FlushCommands flushes;

    public MemoryControl(Commands commands, Config config, Keyspace keys) {
        this.commands = commands;
        this.config = config;
        this.keys = keys;
        compactor = commands.compactor;
        evictor = commands.evictor;
        flushes = new FlushCommands(config, keys, commands.blocking);

        config.maxmemory.follow(evictor::setMaxmemory);
        config.maxmemoryPolicy.follow(name -> evictor.setPolicy(EvictionPolicy.named(name)));
        Runnable followRole = () -> evictor.setIdle(commands.role.isReplica() && config.replicaIgnoreMaxmemory.get());
        commands.role.onChange(followRole);
        config.replicaIgnoreMaxmemory.follow(ignores -> followRole.run());
        config.maxmemorySamples.follow(evictor::setSamples);
        config.maxmemoryEvictionTenacity.follow(evictor::setTenacity);
        config.lfuLogFactor.follow(factor -> keys.usage().logFactor = factor);
        config.lfuDecayTime.follow(minutes -> keys.usage().decayMinutes = minutes);
        LazyFreer lazyFreer = keys.lazyFreer();
        config.lazyfreeLazyEviction.follow(lazy -> lazyFreer.setLazy(Cause.EVICTION, lazy));
        config.lazyfreeLazyExpire.follow(lazy -> lazyFreer.setLazy(Cause.EXPIRY, lazy));
        config.lazyfreeLazyServerDel.follow(lazy -> lazyFreer.setLazy(Cause.REPLACEMENT, lazy));
        config.lazyfreeLazyUserDel.follow(lazy -> lazyFreer.setLazy(Cause.DELETION, lazy));
    }

    /** {@code clientBytes} is what all clients' buffers take. */
    public void register(Expirer expirer, LongSupplier clientBytes) {
        MemoryReport report = new MemoryReport(config, keys, evictor, compactor, clientBytes, commands.stats);
        report.register(commands, expirer);
        flushes.register(commands.handlers);
        commands.handlers.add("MEMORY DOCTOR", (args, keyspace, reply) -> {
            reply.verbatim(MemoryDoctor.examine(keys, evictor, clientBytes.getAsLong()));
        });
        commands.handlers.add("MEMORY PURGE", (args, keyspace, reply) -> {
            compactor.purge();
            reply.ok();
        });
        commands.handlers.addForSession("CLIENT NO-TOUCH", (args, session, reply) -> {
            session.noTouch = args.isOn(2);
            reply.ok();
        });
        commands.sessions.onReset(session -> session.noTouch = false);
    }

    public List<Upkeep> upkeep() {
        return List.of(
                keys.lazyFreer(),
                flushes,
                evictor,
                new TimedUpkeep(compactor, Stall.ACTIVE_DEFRAG_CYCLE, commands.latency));
    }
}
