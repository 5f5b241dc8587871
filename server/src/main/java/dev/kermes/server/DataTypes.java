package dev.kermes.server;

import dev.kermes.server.command.Handlers;
import dev.kermes.server.config.Config;
import dev.kermes.server.dispatch.Blocking;
import dev.kermes.server.dispatch.CommandExecutor;
import dev.kermes.server.value.EncodingLimits;
import dev.kermes.server.type.string.BitmapCommands;
import dev.kermes.server.type.bloom.BloomCommands;
import dev.kermes.server.type.stream.ClaimCommands;
import dev.kermes.server.type.string.CounterCommands;
import dev.kermes.server.generic.DatabaseCommands;
import dev.kermes.server.generic.ExpiryCommands;
import dev.kermes.server.type.geo.GeoCommands;
import dev.kermes.server.type.geo.GeoSearchCommands;
import dev.kermes.server.type.stream.GroupCommands;
import dev.kermes.server.type.hash.HashCommands;
import dev.kermes.server.type.hyperloglog.HyperLogLogCommands;
import dev.kermes.server.generic.KeyCommands;
import dev.kermes.server.type.string.LcsCommand;
import dev.kermes.server.type.list.ListCommands;
import dev.kermes.server.type.list.ListPopCommands;
import dev.kermes.server.type.stream.PendingCommands;
import dev.kermes.server.type.set.SetAlgebraCommands;
import dev.kermes.server.type.set.SetCommands;
import dev.kermes.server.generic.SortCommand;
import dev.kermes.server.type.stream.StreamCommands;
import dev.kermes.server.type.stream.StreamInfoCommands;
import dev.kermes.server.type.stream.StreamReadCommands;
import dev.kermes.server.type.string.StringCommands;
import dev.kermes.server.type.string.StringLimit;
import dev.kermes.server.type.string.StringSetCommands;
import dev.kermes.server.type.zset.ZSetAlgebraCommands;
import dev.kermes.server.type.zset.ZSetCommands;
import dev.kermes.server.type.zset.ZSetPopCommands;
import dev.kermes.server.type.zset.ZSetRangeCommands;

/** Registers the families of commands that work on keys and values. */
public final class DataTypes {
    private DataTypes() {}

    public static void register(
            Handlers handlers,
            Blocking blocking,
            CommandExecutor executor,
            Config config,
            EncodingLimits limits,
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
