package dev.kermes.server;

import dev.kermes.server.config.ShutdownOptions;
import dev.kermes.server.keyspace.Upkeep;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;

/** What a server is for: it keeps data, or it is a sentinel. */
interface Mode extends Closeable {
    /** Opens any ports of its own, once those for clients are open. */
    default void listen() {}

    /** Returns false if the server was told to stop meanwhile. */
    boolean start() throws IOException;

    List<Upkeep> upkeep();

    /** Has what it does a few times a second happen now, if its upkeep does not do that. */
    default void tickSoon() {}

    void requestShutdown(Supplier<ShutdownOptions> options);
}
