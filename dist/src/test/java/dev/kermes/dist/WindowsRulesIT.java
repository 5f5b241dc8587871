package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import dev.kermes.repair.RepairTool;
import dev.kermes.repair.Streams;
import dev.kermes.server.Host;
import dev.kermes.server.KermesServer;
import dev.kermes.server.KermesTopology;
import dev.kermes.server.ServerThread;
import dev.kermes.server.config.ConfigReader;
import dev.kermes.server.log.Log;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server, the shell and the tools under {@link WindowsRules}. Nothing here runs on Windows itself. */
class WindowsRulesIT {
    private static final String AOF = "C:\\primary\\appendonlydir";

    private final FileSystem files = WindowsRules.over(Jimfs.newFileSystem(Configuration.windows()));
    private final List<String> log = new CopyOnWriteArrayList<>();

    @TempDir
    Path folder;

    @Test
    void theRulesHold() throws IOException {
        Path open = Files.writeString(files.getPath("C:\\open"), "");
        Path other = Files.writeString(files.getPath("C:\\other"), "");
        try (FileChannel channel = FileChannel.open(open)) {
            assertThat(channel.size()).isZero();
            assertThatThrownBy(() -> Files.move(other, open, StandardCopyOption.ATOMIC_MOVE))
                    .hasMessageEndingWith("It is open");
        }
        assertThatThrownBy(() -> FileChannel.open(open.getParent())).hasMessageEndingWith("It is a folder");
        assertThatThrownBy(() -> Files.getPosixFilePermissions(open)).isInstanceOf(UnsupportedOperationException.class);
    }

    @Test
    void aServerSavesRewritesSyncsAndRecoversOnJimfsAndTheToolsRepairItsFiles() throws IOException {
        try (ServerThread primary = serve("primary", "--repl-diskless-sync", "no");
                Client client = new Client(primary.port())) {
            for (String command : List.of("SET old 1", "SAVE", "FLUSHALL", "SET k v", "SAVE", "SAVE", "BGREWRITEAOF")) {
                assertThat(client.run(command)).startsWith("+");
            }
            Await.until("it has rewritten", () -> isIdle(client));
            assertThat(client.info("aof_last_bgrewrite_status")).isEqualTo("ok");
            assertThat(client.run("DEBUG RELOAD") + client.run("DEBUG LOADAOF")).isEqualTo("+OK+OK");
            for (int starts = 1; starts <= 2; starts++) {
                client.run("DEBUG CHANGE-REPL-ID"); // So that the second copy replaces the files of the first.
                String count = client.call("INCR", "starts").text();
                try (ServerThread replica = serve("replica", "--replicaof", "127.0.0.1", "" + primary.port());
                        Client reader = new Client(replica.port())) {
                    Await.until(
                            "it has the copy",
                            () -> reader.call("GET", "starts").text().equals(count) && isIdle(reader));
                }
            }
        }
        assertThat(log).noneMatch(line -> line.matches(".*(It is open|It is a folder|Internal error|Cannot).*"));

        tearTheAof();
        assertThat(run(dev.kermes.checkaof.Main::new, AOF)).isOne();
        assertThat(run(dev.kermes.checkaof.Main::new, "--salvage", "--output", "C:\\saved.aof", AOF))
                .isZero();
        assertThat(run(dev.kermes.checkaof.Main::new, "--fix", "--yes", AOF)).isZero();
        assertThat(run(
                        dev.kermes.checkrdb.Main::new,
                        "--rdb-version",
                        "9",
                        "--output",
                        "C:\\9.rdb",
                        "C:\\primary\\dump.rdb"))
                .isZero();
        assertThat(run(dev.kermes.checkrdb.Main::new, "C:\\9.rdb")).isZero();

        tearTheAof();
        try (ServerThread again = serve("primary");
                Client client = new Client(again.port())) {
            assertThat(client.run("MGET old k starts")).isEqualTo("[nil, \"v\", \"2\"]");
        }
    }

    @Test
    void wholeProgramsKeepTheRules() throws IOException {
        Files.writeString(folder.resolve("cli.conf"), "[local]\nhost = 127.0.0.1\n");
        Files.writeString(folder.resolve("dump.rdb"), "an older file");
        Files.createDirectory(folder.resolve("appendonlydir"));
        try (KermesServer server = KermesServer.builder()
                .config("loglevel warning\nrepl-diskless-sync-delay 0")
                .seed("SET k v")
                .start()) {
            run("", "dev.kermes.shell.Main", "-p", "" + server.port(), "--rdb", "dump.rdb");
            run(
                    "GET k > reply.txt\nexit\n",
                    "-Dkermes.terminals=012",
                    "dev.kermes.shell.Main",
                    "-p",
                    "" + server.port());
        }
        assertThat(folder.resolve("reply.txt")).hasContent("v");
        assertThat(folder.resolve(".kermes_history")).content().contains("GET k");
        run("", "dev.kermes.data.Main", "copy", "dump.rdb", "appendonlydir");
        assertThat(folder.resolve("appendonlydir")).isNotEmptyDirectory();
        run("", Topologies.class.getName());
    }

    @Test
    void eachProgramHasALauncherForWindows() throws IOException {
        for (File script : new File("src/bin").listFiles()) {
            String text = Files.readString(Path.of("src/windows/bin", script.getName() + ".cmd"));
            String twin = Files.readString(Path.of(script.getPath().replace("sentinel", "server")));
            Matcher main = Pattern.compile("dev\\.kermes\\.\\S+Main").matcher(text);
            assertThat(main.find() && twin.contains(main.group() + " "))
                    .as(script.getName())
                    .isTrue();
        }
    }

    /** Sentinels and the nodes of a cluster replace their config files, and closing removes the temporary folder. */
    static final class Topologies {
        private Topologies() {}

        public static void main(String[] arguments) {
            KermesServer.Builder builder =
                    KermesServer.builder().set("loglevel", "nothing").persistent();
            try (KermesTopology watched = builder.startWithSentinels(1, 1);
                    KermesTopology cluster = builder.tls().startCluster(1, 1)) {
                watched.failover();
                cluster.failover();
            }
        }
    }

    private ServerThread serve(String name, String... options) throws IOException {
        Files.createDirectories(files.getPath("C:\\" + name));
        List<String> all = new ArrayList<>(
                List.of("--port", "0", "--dir", "/" + name, "--enable-debug-command", "yes", "--transport", "nio"));
        all.addAll(List.of(options));
        InstantSource clock = InstantSource.system();
        return ServerThread.launch(
                ConfigReader.read(all), new Host(1L << 28, clock, new Log(log::add, clock), files, false));
    }

    private static boolean isIdle(Client client) {
        return (client.info("aof_rewrite_in_progress") + client.info("aof_rewrite_scheduled")).equals("00");
    }

    private void tearTheAof() throws IOException {
        try (Stream<Path> parts = Files.list(files.getPath(AOF))) {
            Path last = parts.filter(part -> part.toString().endsWith(".incr.aof"))
                    .max(Comparator.naturalOrder())
                    .orElseThrow();
            Files.writeString(last, "*3\r\n$3\r\nSET", StandardOpenOption.APPEND);
        }
    }

    private int run(Function<Streams, RepairTool> tool, String... arguments) {
        return tool.apply(
                        new Streams(InputStream.nullInputStream(), OutputStream.nullOutputStream(), System.err, false))
                .run(files, arguments);
    }

    /** It must succeed, and leave no temporary file. */
    private void run(String input, String... arguments) throws IOException {
        Path temporary = Files.createDirectories(folder.resolve("tmp"));
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djava.nio.file.spi.DefaultFileSystemProvider=" + WindowsRules.class.getName(),
                "-Djava.io.tmpdir=" + temporary,
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().putAll(Map.of("HOME", "" + folder, "KERMES_CLI_CONFIG", "cli.conf", "TERM", "dumb"));
        builder.environment().remove("REDISCLI_HISTFILE");
        Outcome outcome = Outcome.of(input, builder);
        assertThat(outcome.status()).as(outcome.toString()).isZero();
        assertThat(temporary).isEmptyDirectory();
    }
}
