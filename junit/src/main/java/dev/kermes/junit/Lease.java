package dev.kermes.junit;

import dev.kermes.server.KermesDeployment;
import dev.kermes.server.KermesServer;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A server or a topology, which JUnit closes with the test, the class or the run. */
@SuppressWarnings("deprecation") // JUnit before 5.13 closes only a CloseableResource.
record Lease(KermesDeployment deployment) implements AutoCloseable, ExtensionContext.Store.CloseableResource {
    static Lease start(Kermes wanted) {
        KermesServer.Builder builder = KermesServer.builder().set("loglevel", "warning");
        if (!wanted.password().isEmpty()) {
            builder.password(wanted.password());
        }
        if (wanted.tls()) {
            builder.tls();
        }
        if (wanted.persistent()) {
            builder.persistent();
        }
        if (wanted.frozenClock()) {
            builder.frozenClock();
        }
        Stream.of(wanted.seed()).forEach(builder::seedResource);
        builder.config(String.join("\n", wanted.value()));
        return new Lease(builder.start(wanted.shards(), wanted.replicas(), wanted.sentinels()));
    }

    @Override
    public void close() {
        deployment.close();
    }
}
