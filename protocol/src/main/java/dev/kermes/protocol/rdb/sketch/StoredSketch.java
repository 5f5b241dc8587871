package dev.kermes.protocol.rdb.sketch;

import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.rdb.module.ModuleInput;
import dev.kermes.protocol.rdb.module.ModuleInput.StoredString;
import java.io.IOException;
import java.util.List;

/** A value whose parts have been found in a file with the sizes that its shape gives them, and are still there. */
public record StoredSketch(SketchShape shape, List<StoredString> parts, long elements)
        implements ModuleFormat.Contents {
    public static void checkSizes(ModuleInput in, boolean possible) throws IOException {
        in.check(possible, "has impossible sizes");
    }

    /** Reads a number that must fit an int. */
    public static int readInt(ModuleInput in) throws IOException {
        long number = in.unsigned();
        checkSizes(in, number == (int) number);
        return (int) number;
    }

    @Override
    public void passTo(ModuleFormat.Chunks chunks) throws IOException {
        chunks.take(SketchShape.HEADER_CURSOR, shape.header());
        long passed = 0;
        for (StoredString part : parts) {
            long start = passed;
            part.read((offset, piece) -> {
                if (piece.length() > 0) {
                    chunks.take(SketchShape.cursorOf(start + offset, piece), piece);
                }
            });
            passed += part.length();
        }
    }
}
