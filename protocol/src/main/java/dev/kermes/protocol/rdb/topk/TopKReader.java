package dev.kermes.protocol.rdb.topk;

import static dev.kermes.protocol.rdb.sketch.SketchShape.isBetween;
import static dev.kermes.protocol.rdb.sketch.StoredSketch.checkSizes;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.rdb.module.ModuleInput;
import dev.kermes.protocol.rdb.module.ModuleInput.StoredString;
import dev.kermes.protocol.rdb.sketch.SketchAssembler;
import dev.kermes.protocol.rdb.sketch.SketchShape;
import dev.kermes.protocol.rdb.sketch.StoredSketch;
import dev.kermes.protocol.resp.ByteQueue;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a Top-K list. Its items are passed over once to check them, and read when they are handed on. */
public final class TopKReader implements ModuleFormat.Contents {
    public static final ModuleFormat FORMAT = new ModuleFormat(
            "TopK-TYPE",
            "a Top-K list",
            null,
            "TOPK.INFO",
            TopKReader::read,
            out -> new SketchAssembler(out, TopKShape::parse));

    private final ModuleInput in;
    private final TopKShape shape;
    private final StoredString buckets;
    private final StoredString heap;
    private final long itemsPosition;

    private TopKReader(ModuleInput in) throws IOException {
        this.in = in;
        shape = new TopKShape(in.unsigned(), in.unsigned(), in.unsigned(), in.decimal());
        checkSizes(in, shape.isPossible());
        buckets = in.string();
        heap = in.string();
        checkSizes(
                in, buckets.length() == shape.bytes(TopKShape.BUCKETS) && heap.length() == shape.bytes(TopKShape.HEAP));
        itemsPosition = in.position();
        for (int record = 0; record < shape.k(); record++) {
            checkSizes(in, isBetween(in.string().length(), 1, 1 << 30));
        }
        in.end();
    }

    private static @Nullable TopKReader read(ModuleInput in, int version) throws IOException {
        TopKReader list = version == TopKShape.VERSION ? new TopKReader(in) : null;
        return list == null || list.shape.depth() > SketchShape.MAX_DEPTH ? null : list;
    }

    @Override
    public long elements() {
        return shape.k();
    }

    @Override
    public void passTo(ModuleFormat.Chunks chunks) throws IOException {
        new StoredSketch(shape, List.of(buckets), 0).passTo(chunks);
        heap.read((offset, piece) -> {
            if (piece.length() > 0) {
                chunks.take(SketchShape.cursorOf(buckets.length() + offset, piece), withoutPointers(offset, piece));
            }
        });
        in.seek(itemsPosition);
        ByteQueue item = new ByteQueue();
        for (int record = 0; record < shape.k(); record++) {
            in.string().read((offset, piece) -> item.add(piece));
            chunks.take(TopKShape.cursorOfItem(record), item.takeAll());
        }
        in.end();
    }

    /** They would make equal lists differ. */
    private static Slice withoutPointers(long offset, Slice records) {
        byte[] bytes = records.toBytes();
        for (int i = 0; i < bytes.length; i++) {
            if (isBetween((offset + i) % TopKShape.RECORD_BYTES, TopKShape.POINTER, TopKShape.COUNT - 1)) {
                bytes[i] = 0;
            }
        }
        return Slice.of(bytes);
    }
}
