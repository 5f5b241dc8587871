package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** The packaged server under a limit on its memory. Closing it checks that the process has stayed within that. */
final class LimitedServer implements AutoCloseable {
    static final int MB = 1 << 20;
    static final String VALUE = "v".repeat(1000);

    private static final int PIPELINE = 500;

    final ServerProcess process;
    final Client client;
    private final long limitBytes;

    LimitedServer(int megabytes, Path folder, String... options) {
        limitBytes = (long) megabytes * MB;
        String limit = "KERMES_JAVA_OPTS=-XX:MaxRAM=" + megabytes + "m";
        List<String> program = List.of("env", limit, Packaged.program("kermes-server"));
        String[] all = Stream.concat(Stream.of("--enable-debug-command", "yes"), Stream.of(options))
                .toArray(String[]::new);
        process = new ServerProcess(program, ServerProcess.freePort(), folder, all);
        client = process.connect();
    }

    /** Sends so many commands, or stops after an error. Returns how many had none. */
    int repeat(int most, IntFunction<String> command) {
        int done = 0;
        for (int from = 0; from < most && done == from; from += PIPELINE) {
            int to = Math.min(most, from + PIPELINE);
            for (int i = from; i < to; i++) {
                client.send((Object[]) command.apply(i).split(" ", -1));
            }
            for (int i = from; i < to; i++) {
                done += client.read().type() == '-' ? 0 : 1;
            }
        }
        return done;
    }

    /** Writes values of 1,000 bytes until they are refused, or as many as the whole limit would hold. */
    void fill() {
        repeat((int) (limitBytes / VALUE.length()), i -> "SET key:" + i + " " + VALUE);
    }

    long number(String command) {
        return Long.parseLong(client.call((Object[]) command.split(" ")).text());
    }

    @Override
    public void close() throws IOException {
        try (process;
                client) {
            String peak = Files.readAllLines(
                            Path.of("/proc/" + process.process().pid() + "/status"))
                    .stream()
                    .filter(line -> line.startsWith("VmHWM:"))
                    .findFirst()
                    .orElseThrow();
            assertThat(Long.parseLong(peak.replaceAll("\\D", "")) * 1024).isLessThan(limitBytes);
            assertThat(process.log()).doesNotContain("Internal error", "OutOfMemoryError");
        }
    }
}
