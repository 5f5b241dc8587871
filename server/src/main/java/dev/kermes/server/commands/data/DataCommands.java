package dev.kermes.server.commands.data;

import dev.kermes.server.command.Handlers;
import dev.kermes.server.config.Config;
import dev.kermes.server.dispatch.Blocking;
import dev.kermes.server.dispatch.CommandExecutor;
import dev.kermes.server.types.Limits;

/** Registers the families of commands that work on keys and values. */
public final class DataCommands {
    private DataCommands() {}

    public static void register(
            Handlers handlers,
            Blocking blocking,
            CommandExecutor executor,
            Config config,
            Limits limits,
            long heapShare) {
        config.hashMaxListpackEntries.follow(value -> limits.hashMaxListpackEntries = value);
        config.hashMaxListpackValue.follow(value -> limits.hashMaxListpackValue = value);
        config.setMaxIntsetEntries.follow(value -> limits.setMaxIntsetEntries = value);
        config.setMaxListpackEntries.follow(value -> limits.setMaxListpackEntries = value);
        config.setMaxListpackValue.follow(value -> limits.setMaxListpackValue = value);
        config.zsetMaxListpackEntries.follow(value -> limits.zsetMaxListpackEntries = value);
        config.zsetMaxListpackValue.follow(value -> limits.zsetMaxListpackValue = value);
        config.listMaxListpackSize.follow(value -> limits.listMaxListpackSize = value);
        config.streamNodeMaxEntries.follow(value -> limits.streamNodeMaxEntries = value);
        config.streamNodeMaxBytes.follow(value -> limits.streamNodeMaxBytes = value);

        StringLimit stringLimit = new StringLimit(config, heapShare);
        KeyCommands.register(handlers);
        ExpiryCommands.register(handlers);
        DatabaseCommands.register(handlers);
        StringSetCommands.register(handlers);
        new StringCommands(stringLimit).register(handlers);
        CounterCommands.register(handlers);
        new LcsCommand(stringLimit).register(handlers);
        new BitmapCommands(stringLimit).register(handlers);
        ListCommands.register(handlers, limits);
        new ListPopCommands(blocking).register(handlers);
        SortCommand.register(handlers, executor);
        HashCommands.register(handlers);
        SetCommands.register(handlers, executor);
        SetAlgebraCommands.register(handlers);
        ZSetCommands.register(handlers);
        ZSetRangeCommands.register(handlers);
        new ZSetPopCommands(blocking).register(handlers);
        ZSetAlgebraCommands.register(handlers);
        new StreamCommands(limits).register(handlers);
        new StreamReadCommands(blocking).register(handlers);
        GroupCommands.register(handlers);
        PendingCommands.register(handlers);
        ClaimCommands.register(handlers);
        StreamInfoCommands.register(handlers);
        new BloomCommands(config).register(handlers);
        GeoCommands.register(handlers);
        GeoSearchCommands.register(handlers);
        new HyperLogLogCommands(config).register(handlers);
    }
}
