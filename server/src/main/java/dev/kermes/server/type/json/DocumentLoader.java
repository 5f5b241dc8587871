package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.JsonParser;
import dev.kermes.server.value.ValueLoader;

/** Builds a document from the chunks of its text, as they come from an RDB. */
final class DocumentLoader extends ValueLoader {
    private final JsonDocument document;
    private final BlockTable blocks;
    private final NodeBuilder builder;
    private final JsonParser parser;

    DocumentLoader(JsonDocument document, Slice key) {
        super(document, key);
        this.document = document;
        blocks = document.blocks();
        builder = new NodeBuilder(blocks);
        parser = new JsonParser(builder);
    }

    /** A load can end after any chunk, and then frees only what the cell knows of. */
    @Override
    public void onModuleChunk(long cursor, Slice chunk) {
        document.makeRoomToHold();
        try {
            parser.feed(chunk);
        } finally {
            document.hold(blocks);
        }
    }

    @Override
    public void finish() {
        parser.finish(); // At most a number is open, which takes no block.
        document.store(blocks, builder.result());
    }
}
