package dev.kermes.protocol.rdb.json;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.rdb.module.ModuleOutput;

/** Writes a document as one string of text, which every RedisJSON since 2.0 loads. */
public final class DocumentWriter implements ModuleFormat.Assembler {
    private static final int TEXT_VERSION = 3;

    private final ModuleOutput out;
    private long length;
    private long written;

    public DocumentWriter(ModuleOutput out) {
        this.out = out;
    }

    /** Takes the next of {@link DocumentReader}'s chunks. */
    public void write(long cursor, Slice chunk) {
        if (written == 0) {
            length = cursor;
            out.beginModuleValue(DocumentReader.FORMAT, TEXT_VERSION);
        }
        out.stringItem(length, written, chunk);
        written += chunk.length();
        if (isWhole()) {
            out.endModuleValue();
        }
    }

    /** Writes what goes before a text of that length, for a caller that copies the text and ends the value. */
    public static void begin(ModuleOutput out, long length) {
        new DocumentWriter(out).write(length, new Slice());
    }

    /** Without a cursor, a chunk is the whole text. Whoever reads the value checks that. */
    @Override
    public boolean add(Slice chunk) {
        boolean isFirst = written == 0 && chunk.length() > 0;
        if (isFirst) {
            write(chunk.length(), chunk);
        }
        return isFirst;
    }

    @Override
    public boolean isWhole() {
        return written > 0 && written == length;
    }
}
