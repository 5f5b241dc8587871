package dev.kermes.server.type.tdigest;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.tdigest.TDigestShape;
import dev.kermes.server.type.common.CommandContext;
import dev.kermes.server.type.sketch.SketchType;
import dev.kermes.server.value.Cell;
import dev.kermes.server.value.DigestBuilder;
import dev.kermes.server.value.ElementEncoder;
import dev.kermes.server.value.Elements;

/** T-digests. {@link TDigest} says why a file has their observations unmerged, and a payload merged. */
public final class TDigestType extends SketchType<TDigest> {
    public static final TDigestType T_DIGEST = new TDigestType();

    private TDigestType() {
        super(TDigestShape.FORMAT, 31, 32);
    }

    @Override
    public void register(CommandContext context) {
        new TDigestCommands(context).register(context.handlers());
    }

    @Override
    public TDigest view(Cell cell) {
        return cell.view(TDigest.class, TDigest::new);
    }

    @Override
    public Elements dumper(Cell cell, ElementEncoder out) {
        Elements encoder = encoder(cell, out);
        return new Elements() {
            @Override
            public void moduleChunk(long cursor, Slice chunk) {
                encoder.moduleChunk(cursor, view(cell).mergedShape().header());
            }
        };
    }

    /** It covers what the estimates follow from, so that a payload's copy has the same. */
    @Override
    public Elements digester(DigestBuilder digest) {
        return new Elements() {
            @Override
            public void moduleChunk(long cursor, Slice chunk) {
                TDigestShape shape = TDigestShape.ofHeader(chunk);
                digest.then(Centroids.of(shape)
                        .merged(shape.compression())
                        .describe(shape.compression(), 0)
                        .header());
            }
        };
    }
}
