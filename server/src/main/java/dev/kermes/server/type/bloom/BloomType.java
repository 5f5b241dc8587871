package dev.kermes.server.type.bloom;

import dev.kermes.protocol.rdb.bloom.BloomReader;
import dev.kermes.server.type.common.CommandContext;
import dev.kermes.server.type.sketch.SketchType;
import dev.kermes.server.value.Cell;

/** Bloom filters. One exports the chunks of BF.SCANDUMP. */
public final class BloomType extends SketchType<BloomFilter> {
    public static final BloomType BLOOM_FILTER = new BloomType();

    private BloomType() {
        super(BloomReader.FORMAT, 10);
    }

    @Override
    public void register(CommandContext context) {
        new BloomCommands(context).register(context.handlers());
    }

    @Override
    public BloomFilter view(Cell cell) {
        return cell.view(BloomFilter.class, BloomFilter::new);
    }
}
