package dev.kermes.protocol.resp;

import dev.kermes.protocol.Slice;
import org.jspecify.annotations.Nullable;

/** A place outside the Java heap for buffered bytes that will not be read for a while. */
public interface Overflow {
    /** Bytes that have been moved there. Their owner frees them, once. */
    interface Chunk {
        int length();

        /** Copies the bytes to the start of an array. */
        void read(byte[] into);

        void free();
    }

    /** Returns null if the bytes are to stay where they are. */
    @Nullable
    Chunk store(Slice bytes);
}
