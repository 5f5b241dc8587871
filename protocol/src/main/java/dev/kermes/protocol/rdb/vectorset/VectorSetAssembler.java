package dev.kermes.protocol.rdb.vectorset;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.rdb.module.ModuleOutput;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Checks the chunks of a vector set, and has {@link VectorSetWriter} write them. */
final class VectorSetAssembler implements ModuleFormat.Assembler {
    private final ModuleOutput out;
    private final LinkCheck links = new LinkCheck();
    private final BitSet numbers = new BitSet();
    private @Nullable VectorSetWriter writer;

    VectorSetAssembler(ModuleOutput out) {
        this.out = out;
    }

    @Override
    public boolean add(Slice chunk) {
        if (writer == null) {
            VectorSetHeader header = VectorSetHeader.parse(chunk);
            writer = header == null ? null : new VectorSetWriter(out, header);
            return writer != null;
        }
        if (writer.lacksMatrixPieces()) {
            writer.matrixPiece();
            return chunk.equals(ProjectionMatrix.chunk());
        }
        VectorElement element = VectorElement.parse(chunk);
        if (element == null || !fits(element, writer.header())) {
            return false;
        }
        numbers.set(element.number());
        for (int layer = 0; layer < element.links().size(); layer++) {
            int[] neighbours = element.links().get(layer);
            links.add(
                    element.number(),
                    layer,
                    Arrays.stream(neighbours).asLongStream().toArray());
        }
        writer.element(element);
        return !writer.isWhole() || links.isSound();
    }

    @Override
    public boolean isWhole() {
        return writer != null && writer.isWhole();
    }

    private boolean fits(VectorElement element, VectorSetHeader header) {
        return element.number() >= 0
                && element.number() < header.size()
                && !numbers.get(element.number())
                && element.vector().length() == header.shape().vectorBytes()
                && (header.hasAttributes() || element.attributes().length() == 0);
    }
}
