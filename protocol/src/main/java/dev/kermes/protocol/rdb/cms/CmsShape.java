package dev.kermes.protocol.rdb.cms;

import static dev.kermes.protocol.rdb.sketch.SketchShape.isBetween;
import static dev.kermes.protocol.rdb.sketch.StoredSketch.checkSizes;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.rdb.module.ModuleInput;
import dev.kermes.protocol.rdb.module.ModuleInput.StoredString;
import dev.kermes.protocol.rdb.module.ModuleOutput;
import dev.kermes.protocol.rdb.sketch.SketchAssembler;
import dev.kermes.protocol.rdb.sketch.SketchShape;
import dev.kermes.protocol.rdb.sketch.StoredSketch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All of a count-min sketch but its one part: {@code depth} rows of {@code width} unsigned counters of 32 bits.
 *
 * @param count the sum of all increments, modulo 2^64
 */
public record CmsShape(long width, long depth, long count) implements SketchShape {
    public static final ModuleFormat FORMAT = new ModuleFormat(
            "CMSk-TYPE",
            "a count-min sketch",
            null,
            "CMS.INFO",
            CmsShape::read,
            out -> new SketchAssembler(out, CmsShape::parse));

    private static final int HEADER_BYTES = 24;
    private static final int VERSION = 0;

    public static CmsShape ofHeader(Slice header) {
        ByteBuffer in = SketchShape.fields(header);
        return new CmsShape(in.getLong(), in.getLong(), in.getLong());
    }

    @Override
    public Slice header() {
        ByteBuffer out = SketchShape.fields(HEADER_BYTES);
        return SketchShape.bytesOf(out.putLong(width).putLong(depth).putLong(count));
    }

    @Override
    public int parts() {
        return 1;
    }

    @Override
    public long bytes(int part) {
        return width * depth * Integer.BYTES;
    }

    /** Whether its bytes can be counted. It may still be deeper than {@link #MAX_DEPTH}. */
    public boolean isPossible() {
        return depth > 0 && isBetween(width, 1, MAX_BYTES / Integer.BYTES / depth);
    }

    @Override
    public void writeBefore(int part, ModuleOutput out) {
        if (part == 0) {
            out.beginModuleValue(FORMAT, VERSION);
            out.unsignedItem(width);
            out.unsignedItem(depth);
            out.unsignedItem(count);
        }
    }

    private static @Nullable CmsShape parse(Slice header) {
        CmsShape shape = header.length() == HEADER_BYTES ? ofHeader(header) : null;
        return shape != null && shape.isPossible() && shape.depth <= MAX_DEPTH ? shape : null;
    }

    private static @Nullable StoredSketch read(ModuleInput in, int version) throws IOException {
        if (version != VERSION) {
            return null;
        }
        CmsShape shape = new CmsShape(in.unsigned(), in.unsigned(), in.unsigned());
        StoredString counters = in.string();
        in.end();
        checkSizes(in, shape.isPossible() && counters.length() == shape.bytes(0));
        return shape.depth > MAX_DEPTH ? null : new StoredSketch(shape, List.of(counters), shape.width * shape.depth);
    }
}
