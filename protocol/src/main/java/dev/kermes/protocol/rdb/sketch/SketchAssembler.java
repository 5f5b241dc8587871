package dev.kermes.protocol.rdb.sketch;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.rdb.module.ModuleOutput;
import org.jspecify.annotations.Nullable;

/** Checks the chunks of a probabilistic value against its shape, and writes them as RedisBloom's module data. */
public final class SketchAssembler implements ModuleFormat.Assembler {
    public interface Parser {
        /** Null unless the header describes a sound value. */
        @Nullable
        SketchShape parse(Slice header);
    }

    private final ModuleOutput out;
    private final Parser parser;
    private @Nullable SketchShape shape;
    private int part;
    private long written;

    public SketchAssembler(ModuleOutput out, Parser parser) {
        this.out = out;
        this.parser = parser;
    }

    @Override
    public boolean add(Slice chunk) {
        if (shape == null) {
            shape = parser.parse(chunk);
            if (shape != null) {
                beginPart(shape);
            }
            return shape != null;
        }
        if (isWhole() || chunk.length() == 0) {
            return false;
        }
        long bytes = shape.bytes(part) == SketchShape.ONE_CHUNK ? chunk.length() : shape.bytes(part);
        if (chunk.length() > bytes - written) {
            return false;
        }
        out.stringItem(bytes, written, chunk);
        written += chunk.length();
        if (written == bytes) {
            written = 0;
            part++;
            beginPart(shape);
        }
        return true;
    }

    @Override
    public boolean isWhole() {
        return shape != null && part == shape.parts();
    }

    private void beginPart(SketchShape shape) {
        shape.writeBefore(part, out);
        if (isWhole()) {
            out.endModuleValue();
        }
    }
}
