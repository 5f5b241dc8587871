package dev.kermes.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code kermes-server --test-mode}, as a process that a shell has started. */
class TestModeTest {
    @TempDir
    Path folder;

    @Test
    void servesTheClockAndTheFaultsAndEndsWithItsParent() throws Exception {
        Process shell = start("--test-mode");
        int port = Integer.parseInt(shell.inputReader().readLine());
        ProcessHandle server = shell.children().findFirst().orElseThrow();
        try (Client control = new Client(port);
                Client client = new Client(port)) {
            TestServer.check(control, "TESTMODE FREEZE-CLOCK\nTESTMODE RECORD");
            TestServer.check(client, "SET k v EX 60");
            TestServer.check(control, "TESTMODE ADVANCE-CLOCK 60001 -> +OK");
            control.call("TESTMODE", "FAIL-NEXT", "GET k*", "BUSY for a test");
            TestServer.check(client, "DBSIZE -> :0\nGET k -> -BUSY for a test\nGET k -> nil");
            assertThat(control.call("TESTMODE", "COMMANDS").texts())
                    .containsExactly("SET k v EX 60", "DBSIZE", "GET k", "GET k");

            TestServer.check(control, "TESTMODE BLACK-HOLE -> +OK");
            client.send("INCR", "n").flush();
            Await.until("it has run", () -> control.run("TESTMODE COMMANDS").contains("INCR n"));
            assertThat(client.available()).isZero();
            TestServer.check(control, "TESTMODE HEAL -> +OK");
            assertThat(client.read()).hasToString(":1");

            try (KermesServer primary =
                    KermesServer.builder().set("loglevel", "nothing").start()) {
                TestServer.check(
                        control, "TESTMODE CUT-LINK " + primary.port() + "\nREPLICAOF 127.0.0.1 " + primary.port());
                Await.until(
                        "it has tried", () -> control.run("INFO replication").contains("has been cut"));
                TestServer.check(control, "REPLICAOF NO ONE");
            }
            assertThat(control.run("CONFIG SET bind 192.0.2.1")).contains("only on loopback");
            TestServer.check(control, "TESTMODE DROP-CONNECTIONS -> +OK\nSAVE -> +OK");
            assertThat(client.awaitClose()).isZero();

            TestServer.check(control, "TESTMODE CRASH 10 -> +OK");
            assertThat(control.awaitClose()).isZero();
            Await.until("it is back, with no data", () -> ask(port, "DBSIZE").equals(":0"));
            assertThat(ask(port, "TESTMODE RESTART")).isEqualTo("+OK");
            Await.until("it is back", () -> ask(port, "SAVE").equals("+OK"));

            shell.toHandle().destroyForcibly();
            Await.until(
                    "it has ended, and left no file",
                    () -> ask(port, "PING").isEmpty() && folder.toFile().list().length == 0);
        } finally {
            server.destroyForcibly();
            shell.destroyForcibly();
        }
    }

    @Test
    void listensOnlyOnLoopback() throws Exception {
        Process shell = start("--test-mode", "--bind", "192.0.2.1");
        assertThat(shell.errorReader().lines()).anyMatch(line -> line.contains("only on loopback"));
        assertThat(shell.waitFor()).isOne();
    }

    private Process start(String... arguments) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command =
                new ArrayList<>(List.of("sh", "-c", "\"$@\"; exit", "sh", java, "-XX:TieredStopAtLevel=1"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command).directory(folder.toFile()).start();
    }

    /** Empty while the server is down. */
    private static String ask(int port, String command) {
        try (Client client = new Client(port)) {
            return client.run(command);
        } catch (UncheckedIOException down) {
            return "";
        }
    }
}
