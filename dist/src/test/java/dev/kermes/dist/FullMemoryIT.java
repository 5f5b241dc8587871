package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server under a cap on its memory, with no maxmemory. */
class FullMemoryIT {
    private static final String CAP = "KERMES_JAVA_OPTS=-Xmx64m -XX:MaxDirectMemorySize=32m";
    private static final String VALUE = "v".repeat(1000);
    private static final int PIPELINE = 100;

    @TempDir
    Path folder;

    @AutoClose
    private ServerProcess server;

    @AutoClose
    private Client client;

    @BeforeEach
    void start() {
        List<String> program = List.of("env", CAP, Packaged.program("kermes-server"));
        server = new ServerProcess(program, ServerProcess.freePort(), folder, "--appendonly", "no", "--save", "");
        client = server.connect();
    }

    @Test
    void writesOfEveryTypeAreRefusedAndDeletionsGoOn() {
        for (String command : List.of(
                "SET k# %",
                "SETRANGE k# 30000 x",
                "RPUSH k0 %",
                "SADD k0 #%",
                "HSET k0 # %",
                "HSETEX k0 EX 1000 FIELDS 1 # %",
                "ZADD k0 # #%",
                "XADD k0 * f %",
                "PFADD k#% x",
                "GEOADD k0 1 1 #%")) {
            assertThat(writeUntilRefused(command, 1_000_000)).as(command).startsWith("-OOM");
            assertThat(client.call("DEL", "k0", "k0" + VALUE)).as(command).hasToString(":1");
            assertThat(client.run("FLUSHALL ASYNC") + client.run("SET after 1")).isEqualTo("+OK+OK");
        }
        client.run("FLUSHALL");
        Await.until("no block is left", () -> client.info("used_memory").equals(client.info("used_memory_startup")));
    }

    @Test
    void aCacheEvictsInstead() {
        client.run("CONFIG SET maxmemory-policy allkeys-lru");
        assertThat(writeUntilRefused("SET k# %", 60_000)).isEmpty();
        assertThat(writeUntilRefused("SETRANGE large# 30000 x", 3000)).isEmpty();
        assertThat(Long.parseLong(client.info("evicted_keys"))).isGreaterThan(50_000);
    }

    /** Returns the first error, or nothing. A {@code #} stands for a counter, and a {@code %} for a value. */
    private String writeUntilRefused(String command, int most) {
        String error = "";
        for (int from = 0; from < most && error.isEmpty(); from += PIPELINE) {
            for (int i = from; i < from + PIPELINE; i++) {
                client.send((Object[])
                        command.replace("#", "" + i).replace("%", VALUE).split(" ", -1));
            }
            client.flush();
            for (int i = 0; i < PIPELINE; i++) {
                Client.Value reply = client.read();
                error = error.isEmpty() && reply.type() == '-' ? reply.toString() : error;
            }
        }
        return error;
    }
}
