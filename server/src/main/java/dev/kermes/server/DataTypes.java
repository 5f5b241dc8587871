package dev.kermes.server;

import dev.kermes.server.generic.KeyCommands;
import dev.kermes.server.type.array.ArrayType;
import dev.kermes.server.type.bloom.BloomType;
import dev.kermes.server.type.cms.CmsType;
import dev.kermes.server.type.common.CommandContext;
import dev.kermes.server.type.common.DataType;
import dev.kermes.server.type.cuckoo.CuckooType;
import dev.kermes.server.type.geo.GeoCommands;
import dev.kermes.server.type.hash.HashType;
import dev.kermes.server.type.hyperloglog.HyperLogLogCommands;
import dev.kermes.server.type.json.JsonType;
import dev.kermes.server.type.list.ListType;
import dev.kermes.server.type.opaque.OpaqueType;
import dev.kermes.server.type.set.SetType;
import dev.kermes.server.type.stream.StreamType;
import dev.kermes.server.type.string.StringFamily;
import dev.kermes.server.type.tdigest.TDigestType;
import dev.kermes.server.type.timeseries.TimeSeriesType;
import dev.kermes.server.type.topk.TopKType;
import dev.kermes.server.type.vectorset.VectorSetType;
import dev.kermes.server.type.zset.ZSetType;
import dev.kermes.server.value.TypeRegistry;
import java.util.List;

/** The types that a key can hold, and the commands on keys and values. */
public final class DataTypes {
    /** A new type adds its line here. */
    private static final List<DataType<?>> ALL = List.of(
            ListType.LIST,
            HashType.HASH,
            SetType.SET,
            ZSetType.SORTED_SET,
            StreamType.STREAM,
            ArrayType.ARRAY,
            BloomType.BLOOM_FILTER,
            CuckooType.CUCKOO_FILTER,
            CmsType.COUNT_MIN_SKETCH,
            TopKType.TOP_K,
            TDigestType.T_DIGEST,
            VectorSetType.VECTOR_SET,
            JsonType.JSON,
            TimeSeriesType.TIME_SERIES,
            OpaqueType.OPAQUE);

    public static final TypeRegistry REGISTRY = new TypeRegistry(ALL);

    private DataTypes() {}

    static void register(CommandContext context) {
        KeyCommands.register(context.handlers(), context.executor());
        StringFamily.register(context);
        new HyperLogLogCommands(context.config()).register(context.handlers());
        GeoCommands.register(context.handlers());
        ALL.forEach(type -> type.register(context));
    }
}
