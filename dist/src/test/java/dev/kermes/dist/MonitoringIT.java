package dev.kermes.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.Programs;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Monitoring tools, pointed at Kermes. */
class MonitoringIT {
    @TempDir
    Path folder;

    @Test
    void prometheusRedisExporterScrapesWithoutAnError() throws IOException {
        String program = Programs.require("prometheus-redis-exporter");
        try (ServerProcess server = server();
                Client client = server.connect()) {
            for (String command : List.of("SET k:1 42 EX 600", "RPUSH k:2 a b c", "HSET h f v", "DEBUG SLEEP 0.02")) {
                assertThat(client.run(command)).doesNotStartWith("-");
            }
            assertThat(client.run("LLEN h")).startsWith("-WRONGTYPE");
            int port = ServerProcess.freePort();
            Path log = folder.resolve("exporter.log");
            Process exporter = new ProcessBuilder(
                            program,
                            "--redis.addr=redis://127.0.0.1:" + server.port(),
                            "--web.listen-address=127.0.0.1:" + port,
                            "--check-keys=db0=k:*",
                            "--check-single-keys=db0=h",
                            "--count-keys=db0=k:*",
                            "--export-client-list",
                            "--include-config-metrics",
                            "--include-system-metrics")
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            try {
                Await.until("the exporter answers", () -> !get(port, "/health").isEmpty());
                assertThat(get(port, "/metrics"))
                        .contains(
                                "\nredis_up 1\n",
                                "\nredis_exporter_last_scrape_error{err=\"\"} 0\n",
                                "\nredis_db_keys{db=\"db0\"} 3\n",
                                "\nredis_db_keys_expiring{db=\"db0\"} 1\n",
                                "\nredis_commands_total{cmd=\"rpush\"} 1\n",
                                "\nredis_commands_failed_calls_total{cmd=\"llen\"} 1\n",
                                "\nredis_errors_total{err=\"WRONGTYPE\"} 1\n",
                                "\nredis_key_size{db=\"db0\",key=\"k:2\"} 3\n",
                                "\nredis_key_size{db=\"db0\",key=\"h\"} 1\n",
                                "\nredis_key_value{db=\"db0\",key=\"k:1\"} 42\n",
                                "\nredis_keys_count{db=\"db0\",key=\"k:*\"} 2\n",
                                "\nredis_latency_percentiles_usec_count{cmd=\"rpush\"} 1\n",
                                "\nredis_latency_percentiles_usec{cmd=\"rpush\",quantile=\"99\"} ",
                                "\nredis_latency_spike_duration_seconds{event_name=\"command\"} ",
                                "\nredis_last_slow_execution_duration_seconds ",
                                "\nredis_connected_clients_details{",
                                "\nredis_cpu_user_seconds_total ",
                                "\nredis_memory_used_bytes ");
                assertThat(Files.readString(log)).doesNotContain("level=error", "level=warn");
            } finally {
                exporter.destroyForcibly().onExit().join();
            }
        }
    }

    @Test
    void theLatencyDoctorFindsAStallInTheServersOwnLogs() {
        try (ServerProcess server = server()) {
            Outcome outcome = Outcome.of(
                    "",
                    Packaged.program("kermes-latency"),
                    "-h",
                    "127.0.0.1",
                    "-p",
                    "" + server.port(),
                    "--doctor",
                    "--duration",
                    "0.5",
                    "--rate",
                    "10",
                    "--command",
                    "DEBUG SLEEP 0.02");
            assertThat(outcome.out()).contains("SLOWLOG: \"DEBUG\" \"SLEEP\" \"0.02\"", "LATENCY: command took up to");
        }
    }

    private ServerProcess server() {
        return Packaged.server(folder, "--enable-debug-command", "yes", "--latency-monitor-threshold", "10");
    }

    /** Empty while nothing listens. */
    private static String get(int port, String path) {
        try (InputStream body = new URL("http", "127.0.0.1", port, path)
                .openConnection(Proxy.NO_PROXY)
                .getInputStream()) {
            return new String(body.readAllBytes(), UTF_8);
        } catch (IOException notYet) {
            return "";
        }
    }
}
