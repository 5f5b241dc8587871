package dev.kermes.junit;

import dev.kermes.server.KermesServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A server and its folder, which JUnit closes with the test or class. */
@SuppressWarnings("deprecation") // JUnit before 5.13 closes only a CloseableResource.
final class Lease implements AutoCloseable, ExtensionContext.Store.CloseableResource {
    private final Kermes wanted;
    private @Nullable Path folder;
    private @Nullable KermesServer server;

    Lease(Kermes wanted) {
        this.wanted = wanted;
    }

    KermesServer start() {
        KermesServer.Builder builder = KermesServer.builder().set("loglevel", "warning");
        if (wanted.persistent()) {
            try {
                folder = Files.createTempDirectory("kermes");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            builder.dir(folder);
        }
        if (wanted.frozenClock()) {
            builder.clock(InstantSource.fixed(Instant.now()));
        }
        server = builder.config(String.join("\n", wanted.value())).start();
        return server;
    }

    @Override
    public void close() throws IOException {
        if (server != null) {
            server.close();
        }
        if (folder != null) {
            try (Stream<Path> tree = Files.walk(folder)) {
                for (Path file : tree.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }
}
