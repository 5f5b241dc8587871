package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.Bytes;
import dev.kermes.protocol.json.JsonPrinter;
import dev.kermes.server.value.Elements;

/**
 * Takes a document's export in steps, and passes on its text in the chunks that {@link DocumentReader} describes. The
 * length comes first, so a long document is walked twice: to measure it, and to spell it.
 */
final class TextExport implements Elements {
    /** Takes the chunks. */
    interface Chunks {
        void take(long cursor, Slice chunk);
    }

    /** A shorter text is kept from the first walk, and so is one chunk, which an RDB can compress. */
    private static final int KEPT_BYTES = 128 << 10;

    private final Chunks chunks;
    private final Bytes kept = new Bytes(0);
    private JsonPrinter printer = new JsonPrinter(this::keep);
    private Walker walker = new Walker(printer);
    private boolean measured;
    private long bytesLeft;

    TextExport(Chunks chunks) {
        this.chunks = chunks;
    }

    /** Goes on for about so many bytes, and returns whether all has been passed on. */
    boolean step(Node root, long bytes) {
        if (!walker.step(root, bytes)) {
            return false;
        }
        if (!measured && printer.length() == printer.rest().length()) {
            chunks.take(printer.length(), printer.rest());
            return true;
        }
        printer.flush();
        if (measured) {
            return true;
        }
        if (printer.length() == kept.length()) {
            chunks.take(kept.length(), kept.from(0));
            return true;
        }
        measured = true;
        bytesLeft = printer.length();
        printer = new JsonPrinter(this::pass);
        walker = new Walker(printer);
        return false;
    }

    private void keep(Slice piece) {
        if (kept.length() < KEPT_BYTES) {
            kept.add(piece);
        }
    }

    private void pass(Slice piece) {
        chunks.take(bytesLeft, piece);
        bytesLeft -= piece.length();
    }
}
