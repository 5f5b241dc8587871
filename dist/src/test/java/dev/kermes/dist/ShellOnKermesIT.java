package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The prompt's tools on Kermes. */
class ShellOnKermesIT extends ShellWorkbenchIT {
    @Override
    ServerProcess start(Path home, String... options) {
        return Packaged.server(home, options);
    }

    @Test
    void peeksAtAllOfAShortDocumentAndTheTopOfALongOne() {
        client.run("JSON.SET short $ {\"tags\":[1]}");
        client.run("JSON.SET long $ {\"id\":7,\"a\\\"b\":[" + "12345,".repeat(9999) + "0]}");
        assertThat(enter(":peek short")).contains("ReJSON-RL", "  \"tags\": [\n");
        assertThat(enter(":peek long"))
                .contains("an object with 2 members", "$[\"id\"]  7", "an array with 10,000 elements");
    }

    @Test
    void anEditedFieldKeepsItsOwnTtl() throws IOException {
        client.run("HSETEX h PXAT 4102444800000 FIELDS 1 a 1");
        edit("h", () -> {}, "a 2").await("Written.").awaitEnd(">");
        assertThat(client.call("HPEXPIRETIME", "h", "FIELDS", 1, "a").texts()).containsExactly("4102444800000");
        assertThat(client.call("HGET", "h", "a").text()).isEqualTo("2");
    }
}
