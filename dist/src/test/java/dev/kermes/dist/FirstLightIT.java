package dev.kermes.dist;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The main job, with the packaged programs: pipe in, kill, repair, and get the data back. */
class FirstLightIT {
    private static final int COMMANDS = 1_000_000;

    /** The command that the cut goes through. */
    private static final int CUT = 987_654;

    @TempDir
    Path folder;

    @Test
    void aMillionPipedCommandsSurviveAKillAndACut() throws IOException {
        int port = ServerProcess.freePort();
        try (ServerProcess server = Packaged.server(port, folder)) {
            StringBuilder commands = new StringBuilder();
            IntStream.range(0, COMMANDS).forEach(i -> commands.append(set(i)));
            Outcome piped = Outcome.of(commands.toString(), Packaged.program("kermes-cli"), "-p", "" + port, "--pipe");
            assertThat(piped.out()).contains("errors: 0, replies: " + COMMANDS);
            assertThat(piped.status()).isZero();
            server.kill();
        }

        Path aofFolder = folder.resolve("appendonlydir");
        Path log = aofFolder.resolve("appendonly.aof.1.incr.aof");
        String bytes = Files.readString(log, ISO_8859_1);
        assertThat(bytes.contains(set(COMMANDS - 1)))
                .as("the last acknowledged command is logged")
                .isTrue();
        try (FileChannel file = FileChannel.open(log, WRITE)) {
            file.truncate(bytes.indexOf(set(CUT)) + 30);
        }

        String tool = Packaged.program("kermes-check-aof");
        String manifest = aofFolder.resolve("appendonly.aof.manifest").toString();
        assertThat(Outcome.of("", tool, manifest).status()).isEqualTo(1);
        assertThat(Outcome.of("y\n", tool, "--fix", manifest).status()).isZero();
        assertThat(Outcome.of("", tool, manifest).status()).isZero();
        try (Stream<Path> files = Files.list(aofFolder)) {
            assertThat(files.filter(file -> file.toString().endsWith(".bak")))
                    .singleElement()
                    .satisfies(backup -> assertThat(Files.readString(backup)).isEqualTo(set(CUT).substring(0, 30)));
        }

        try (ServerProcess server = Packaged.server(port, folder, "--aof-load-truncated", "no")) {
            assertHoldsEveryWholeCommand(server);
        }
        try (ServerProcess redis = ServerProcess.redis(folder, "--appendonly", "yes", "--aof-load-truncated", "no")) {
            assertHoldsEveryWholeCommand(redis);
        }
    }

    private static String set(int number) {
        return Client.encode("SET", "key:" + number, "value:" + number);
    }

    private static void assertHoldsEveryWholeCommand(ServerProcess server) {
        try (Client client = server.connect()) {
            assertThat(client.run("DBSIZE")).isEqualTo(":" + CUT);
            for (int first = 0; first < CUT; first += 10_000) {
                List<Integer> numbers = IntStream.range(first, Math.min(first + 10_000, CUT))
                        .boxed()
                        .toList();
                Stream<String> words =
                        Stream.concat(Stream.of("MGET"), numbers.stream().map(i -> "key:" + i));
                assertThat(client.call(words.toArray()).texts())
                        .isEqualTo(numbers.stream().map(i -> "value:" + i).toList());
            }
        }
    }
}
