package dev.kermes.server.persistence;

import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.value.Elements;

/** Writes a snapshot's entries to one queue of bytes, in one of the two formats. */
interface EntryEncoder {
    /** Export the entry's value to the result, then call {@link #end}. */
    Elements begin(int database, Entry entry);

    default void end() {}

    /** No more entries come. */
    default void finish() {}
}
