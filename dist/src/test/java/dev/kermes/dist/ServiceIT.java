package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** kermes-server as a service: in the background, with its pid file, log file and signals. */
class ServiceIT {
    private static final Path DEBIANS_CONFIG = Path.of("/etc/redis/redis.conf");

    private final int port = ServerProcess.freePort();
    private final List<ProcessHandle> daemons = new ArrayList<>();

    @TempDir
    Path folder;

    @AfterEach
    void stopDaemons() {
        daemons.forEach(ProcessHandle::destroyForcibly);
    }

    @Test
    void debiansConfigStartsADaemon() throws IOException {
        assumeTrue(Files.isReadable(DEBIANS_CONFIG));
        assertThat(start("", DEBIANS_CONFIG.toString(), port)).isEqualTo(new Outcome(0, "", ""));
        try (Client client = new Client(port)) {
            assertThat(client.info("process_id")).isEqualTo("" + pid());
        }
        assertThat(folder.resolve("log"))
                .content()
                .containsOnlyOnce("no effect in Kermes: hz, ")
                .containsSubsequence(" PID: " + pid(), "Server initialized", "Ready to accept connections");
    }

    @Test
    void aDaemonTakesItsConfigFromAPipeAndOutlivesAHangUpAndARival() throws IOException {
        assertThat(start("daemonize yes\ntimeout 77\n", "-", port)).isEqualTo(new Outcome(0, "", ""));
        long pid = pid();
        signal("HUP", pid);

        Outcome samePort = start("daemonize yes\n", "-", port);
        assertThat(samePort.status()).isOne();
        assertThat(samePort.err().lines()).singleElement().asString().contains("Failed listening on port " + port);
        Outcome sameFiles = start("daemonize yes\n", "-", ServerProcess.freePort());
        assertThat(sameFiles.status()).isOne();
        assertThat(folder.resolve("log")).content().contains(sameFiles.err().replace("kermes-server: ", " # "));
        assertThat(pid()).isEqualTo(pid);

        try (Client client = new Client(port)) {
            assertThat(client.run("CONFIG GET timeout")).isEqualTo("[\"timeout\", \"77\"]");
        }
        signal("TERM", pid);
        Await.until("the pid file is gone", () -> Files.notExists(folder.resolve("pid")));
        assertThat(folder.resolve("dump.rdb")).exists();
    }

    @Test
    void aSignalStandsForTheOptionsThatItsDirectiveHasNow() {
        try (ServerProcess server = Packaged.server(folder, "--save", "100 1", "--shutdown-on-sigint", "save");
                Client client = server.connect()) {
            assertThat(client.run("CONFIG SET shutdown-on-sigterm nosave")).isEqualTo("+OK");
            signal("TERM", server.process().pid());
            assertThat(server.process().onExit().join().exitValue()).isZero();
            assertThat(server.log()).contains("Received SIGTERM scheduling shutdown");
        }
        assertThat(folder.resolve("dump.rdb")).doesNotExist();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void theOutOfMemoryScoreFollowsItsDirectives() throws IOException {
        int own = Integer.parseInt(
                Files.readString(Path.of("/proc/self/oom_score_adj")).strip());
        try (ServerProcess server =
                        Packaged.server(folder, "--oom-score-adj", "yes", "--oom-score-adj-values", "7 0 0");
                Client client = server.connect()) {
            Path score = Path.of("/proc/" + server.process().pid() + "/oom_score_adj");
            assertThat(score).content().isEqualTo(Math.min(own + 7, 1000) + "\n");
            client.call("CONFIG", "SET", "oom-score-adj", "absolute", "oom-score-adj-values", "2000 0 0");
            assertThat(score).content().isEqualTo("1000\n");
            client.run("CONFIG SET oom-score-adj no");
            assertThat(score).content().isEqualTo(own + "\n");
        }
    }

    private Outcome start(String input, String config, int onPort) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(Packaged.program("kermes-server"), config);
        builder.command().addAll(List.of("--port", "" + onPort, "--bind", "127.0.0.1", "--dir", folder.toString()));
        builder.command().addAll(List.of("--pidfile", "pid", "--logfile", "log"));
        Outcome outcome = Outcome.of(input, builder);
        if (outcome.status() == 0) {
            daemons.add(ProcessHandle.of(pid()).orElseThrow());
        }
        return outcome;
    }

    private long pid() throws IOException {
        return Long.parseLong(Files.readString(folder.resolve("pid")).strip());
    }

    private static void signal(String name, long pid) {
        assertThat(Outcome.of("", "sh", "-c", "kill -" + name + " " + pid).status())
                .isZero();
    }
}
