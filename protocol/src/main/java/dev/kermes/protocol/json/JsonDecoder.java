package dev.kermes.protocol.json;

import dev.kermes.protocol.Slice;

/** Turns bytes that come in pieces into one value for a {@link JsonSink}. Both calls throw {@link InvalidJsonException}. */
public interface JsonDecoder {
    void feed(Slice piece);

    /** There are no more bytes. */
    void finish();
}
