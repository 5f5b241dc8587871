package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starting and stopping kermes-server, as a person or a service manager does. */
class ServerLauncherIT {
    private static final String SERVER = Packaged.program("kermes-server");

    @TempDir
    Path folder;

    @Test
    void theLauncherBecomesTheJvmThroughSymlinksAndReadsAConfigFile() throws IOException {
        Path inner = Files.createSymbolicLink(folder.resolve("inner link"), Path.of(SERVER));
        Path outer = Files.createSymbolicLink(folder.resolve("redis-server"), inner.getFileName());
        Path config = Files.writeString(folder.resolve("redis.conf"), "Databases 4\r\ntimeout 100\r\n");
        List<String> program = List.of(outer.toString(), config.toString());
        try (ServerProcess server = new ServerProcess(program, ServerProcess.freePort(), folder, "--timeout", "200");
                Client client = server.connect()) {
            assertThat(client.info("process_id"))
                    .isEqualTo("" + server.process().pid());
            assertThat(client.run("CONFIG GET databases timeout"))
                    .isEqualTo("[\"databases\", \"4\", \"timeout\", \"200\"]");
            client.send("SHUTDOWN").awaitClose();
            assertThat(server.process().onExit().join().exitValue()).isZero();
            assertThat(server.log().lines())
                    .allMatch(line -> line.startsWith(server.process().pid() + ":M "));
        }
    }

    @Test
    void itStartsOnThePortOfAServerThatWasJustKilled() {
        int port = ServerProcess.freePort();
        for (int round = 1; round <= 4; round++) {
            try (ServerProcess server = Packaged.server(port, folder);
                    Client client = server.connect()) {
                assertThat(client.run("INCR starts")).isEqualTo(":" + round);
                server.kill();
            }
        }
    }

    @Test
    void aTakenPortIsOneLine() throws IOException {
        try (ServerSocket holder = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(refusal("--port", "" + holder.getLocalPort()))
                    .contains("Failed listening on port " + holder.getLocalPort(), "in use");
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aFolderThatCannotBeWrittenIsOneLine() throws IOException {
        assertThat(refusal("--dir", folder.resolve("absent").toString())).contains("absent", "no such folder");
        // Permissions would not stop root, so a file stands where the AOF's folder belongs.
        Files.createFile(folder.resolve("appendonlydir"));
        assertThat(refusal()).contains("appendonlydir");
    }

    @Test
    void aBadOptionIsOneLine() {
        assertThat(refusal("--no-such-directive", "1")).contains("no-such-directive");
        assertThat(refusal("--port", "70000")).contains("port", "between 0 and 65535");
    }

    @Test
    void fillingASmallMemoryGivesOomAndTheServerLives() {
        List<String> program = List.of("env", "KERMES_JAVA_OPTS=-XX:MaxDirectMemorySize=64m", SERVER);
        try (ServerProcess server = new ServerProcess(program, ServerProcess.freePort(), folder);
                Client client = server.connect()) {
            int stored = 0;
            String value = "x".repeat(20_000);
            while (client.call("SET", stored, value).type() == '+') {
                stored++;
            }
            assertThat(client.call("SET", stored, value).text()).startsWith("OOM ");
            assertThat(stored).isGreaterThan(1500);
            assertThat(client.run("SETRANGE huge 500000000 x")).startsWith("-OOM ");
            assertThat(client.run("DEL 0 1 2")).isEqualTo(":3");
            assertThat(client.run("SET small value")).isEqualTo("+OK");
        }
    }

    /** Runs the server, which must refuse to start, and returns what it said. */
    private String refusal(String... options) {
        ProcessBuilder builder = new ProcessBuilder(SERVER, "--port", "" + ServerProcess.freePort());
        builder.directory(folder.toFile()).command().addAll(List.of(options));
        Outcome outcome = Outcome.of("", builder);
        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.err().lines()).hasSize(1);
        assertThat(outcome.out() + outcome.err()).doesNotContain("Exception", "\tat ");
        return outcome.err();
    }
}
