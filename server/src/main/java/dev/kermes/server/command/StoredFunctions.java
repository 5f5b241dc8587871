package dev.kermes.server.command;

import dev.kermes.protocol.Slice;
import java.util.List;

/** The function libraries, which are saved and loaded with the data. */
public interface StoredFunctions {
    /** The code of each library. */
    List<Slice> sources();

    /** Adds a library from a file, or throws a {@code CommandException} that says why not. */
    void load(Slice source);

    void clear();
}
