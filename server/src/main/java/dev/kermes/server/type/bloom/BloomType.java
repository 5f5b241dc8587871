package dev.kermes.server.type.bloom;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.bloom.BloomReader;
import dev.kermes.protocol.rdb.bloom.BloomShape;
import dev.kermes.protocol.rdb.bloom.BloomWriter;
import dev.kermes.server.type.common.CommandContext;
import dev.kermes.server.type.common.DataType;
import dev.kermes.server.value.Cell;
import dev.kermes.server.value.CommandRewriter;
import dev.kermes.server.value.ElementEncoder;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.Encoding;
import dev.kermes.server.value.Encoding.Trait;
import java.util.List;

/** Bloom filters, stored as RedisBloom's module data. A filter exports the chunks of BF.SCANDUMP: a header, then bits. */
public final class BloomType extends DataType<BloomFilter> {
    private static final Encoding LAYERS = new Encoding(10, "raw", Trait.LARGE);

    public static final BloomType BLOOM_FILTER = new BloomType();

    private BloomType() {
        super(BloomShape.TYPE, RdbEncoding.MODULE, LAYERS);
    }

    @Override
    public void register(CommandContext context) {
        new BloomCommands(context.config()).register(context.handlers());
    }

    @Override
    public BloomFilter view(Cell cell) {
        return new BloomFilter(cell);
    }

    @Override
    public Elements encoder(Cell cell, ElementEncoder out) {
        BloomWriter writer = new BloomWriter(out.writer(), view(cell).shape());
        return new Elements() {
            @Override
            public void moduleChunk(long cursor, Slice chunk) {
                if (cursor != BloomShape.HEADER_CURSOR) {
                    writer.bits(chunk);
                }
            }
        };
    }

    /** Bits that are all clear need no command. */
    @Override
    public Elements rewriter(CommandRewriter out) {
        return new Elements() {
            @Override
            public void moduleChunk(long cursor, Slice chunk) {
                if (!chunk.equals(Slice.of(new byte[chunk.length()]))) {
                    out.command(BloomReader.LOAD_COMMAND, List.of(out.key(), Slice.of(cursor), chunk));
                }
            }
        };
    }
}
