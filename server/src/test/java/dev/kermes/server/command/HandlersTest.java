package dev.kermes.server.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.server.TestServer;
import org.junit.jupiter.api.Test;

/** The catalogue and the handlers pair one to one. */
class HandlersTest {
    private static final Handlers.Handler HANDLER = (args, keys, reply) -> reply.ok();

    private final Handlers handlers = new Handlers(Catalogue.standard());

    @Test
    void aHandlerNeedsACommandOfItsOwn() {
        assertThat(handlers.missing(spec -> true))
                .contains("GET", "CONFIG GET", "COMMAND")
                .doesNotContain("CONFIG");
        handlers.add("GET", HANDLER);
        assertThat(handlers.missing(spec -> true)).doesNotContain("GET");
        assertThatThrownBy(() -> handlers.add("GET", HANDLER)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> handlers.add("NONESUCH", HANDLER)).isInstanceOf(IllegalArgumentException.class);
    }

    /** A server asserts that none is missing when it starts. */
    @Test
    void everyCommandHasAHandler() {
        assertThat(TestServer.class.desiredAssertionStatus()).isTrue();
        try (TestServer server = new TestServer()) {
            server.check("PING -> +PONG");
        }
    }
}
