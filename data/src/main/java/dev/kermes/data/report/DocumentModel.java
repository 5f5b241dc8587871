package dev.kermes.data.report;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.JsonNumbers;
import dev.kermes.protocol.json.JsonParser;
import dev.kermes.protocol.json.JsonSink;

/**
 * Estimates what RedisJSON takes for a document. A value is a word in its parent, with a block of its own unless it is a
 * constant or a small integer. Names are left out, since the module keeps one copy of each for all documents.
 */
final class DocumentModel implements JsonSink {
    private static final int WORD = 8;
    private static final int HEADER = 16;

    /** A name's word and the member's share of a hash table. */
    private static final int MEMBER = 18;

    /** Arrays and objects grow by doubling. */
    private static final double MEAN_SLACK = 1.4;

    private static final int SMALL_INTEGER_DIGITS = 17;

    private final JsonParser parser = new JsonParser(this);
    private long inParents;
    private long inBlocks;
    private boolean isMember;

    /** Takes the next piece of the text. */
    void feed(Slice text) {
        parser.feed(text);
    }

    /** The estimate, once the text has been seen. */
    long bytes() {
        return (long) (inParents * MEAN_SLACK) + inBlocks;
    }

    @Override
    public void begin(boolean object) {
        addValue(HEADER);
    }

    @Override
    public void end(boolean object) {
        // Its size has been counted child by child.
    }

    @Override
    public void name(Slice name) {
        inParents += MEMBER;
        isMember = true;
    }

    @Override
    public void string(Slice piece, boolean last) {
        inBlocks += piece.length();
        if (last) {
            addValue(HEADER);
        }
    }

    /** An array holds its numbers itself. */
    @Override
    public void literal(Slice text) {
        boolean isBoxed =
                JsonNumbers.isNumber(text) && (!JsonNumbers.isInteger(text) || text.length() > SMALL_INTEGER_DIGITS);
        addValue(isBoxed && isMember ? WORD : 0);
    }

    private void addValue(int blockBytes) {
        inParents += WORD;
        inBlocks += blockBytes;
        isMember = false;
    }
}
