package dev.kermes.protocol.rdb.module;

import java.io.IOException;

/** The items of a module's value, in order. An item of another kind than the one asked for is damage. */
public interface ModuleInput {
    /** A string that has been passed over, and need not fit the heap. */
    interface StoredString {
        long length();

        /** Passes on its pieces, each with its offset in the string as the cursor. */
        void read(ModuleFormat.Chunks pieces) throws IOException;
    }

    long unsigned() throws IOException;

    double decimal() throws IOException;

    StoredString string() throws IOException;

    /** A place to {@link #seek}, for items that are too many to remember. */
    long position();

    void seek(long position) throws IOException;

    /** Reads the mark after the last item. */
    void end() throws IOException;

    /** Reports damage unless a condition holds. The complaint follows the format's description in a sentence. */
    void check(boolean holds, String complaint) throws IOException;
}
