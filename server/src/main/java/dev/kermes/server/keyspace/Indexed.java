package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;
import dev.kermes.server.value.Cell;
import java.util.List;

/**
 * A type whose keys are also found by what their values hold, as time series are by their labels. Its encodings have
 * {@link dev.kermes.server.value.Encoding.Trait#INDEXED}, and the database keeps its {@link TermIndex} right however a
 * key comes or goes.
 */
public interface Indexed {
    /** What the value is found by. They may change only in {@link Edit#changeTerms}. */
    List<Slice> terms(Cell cell);

    /** Runs at the end of a RENAME, and may change other keys that name this one. */
    void afterRename(Keyspace keys, Slice from, Slice to);
}
