package dev.kermes.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A server in a process of its own, on loopback. It can be Redis or Kermes, which take the same options. */
public final class ServerProcess implements AutoCloseable {
    private final Process process;
    private final int port;
    private final Path log;

    /** Starts real Redis, or skips the test if it is not installed. */
    public static ServerProcess redis(Path folder, String... options) {
        return new ServerProcess(List.of(Programs.require("redis-server")), freePort(), folder, options);
    }

    /** Returns once the server has loaded its data and answers. */
    public ServerProcess(List<String> program, int port, Path folder, String... options) {
        List<String> command = new ArrayList<>(program);
        command.addAll(List.of("--port", "" + port, "--bind", "127.0.0.1", "--dir", folder.toString(), "--save", ""));
        if (program.stream().anyMatch(word -> word.endsWith("kermes-server"))) {
            command.addAll(ioThreadOptions());
        }
        command.addAll(List.of(options));
        this.port = port;
        try {
            log = Files.createTempFile("server", ".log");
            log.toFile().deleteOnExit();
            process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        try {
            Await.until("the server answers", this::answers);
        } catch (AssertionError e) {
            close();
            throw e;
        }
    }

    /** The options that {@code -Dio-threads=2} adds for each Kermes that a test starts. The test's own come later and win. */
    public static List<String> ioThreadOptions() {
        String threads = System.getProperty("io-threads");
        return threads == null ? List.of() : List.of("--io-threads", threads);
    }

    /** A port that no other test can take before it is used. */
    public static int freePort() {
        return PortReservations.next();
    }

    public static boolean isFree(int port) {
        try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return probe.isBound();
        } catch (IOException taken) {
            return false;
        }
    }

    public int port() {
        return port;
    }

    public Process process() {
        return process;
    }

    public Client connect() {
        return new Client(port);
    }

    /** All that the server has printed. */
    public String log() {
        try {
            return Files.readString(log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Ends the server with SIGKILL. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }

    private boolean answers() {
        if (!process.isAlive()) {
            throw new AssertionError("The server exited with " + process.exitValue() + ":\n" + log());
        }
        try (Client client = connect()) {
            return !client.run("DBSIZE").startsWith("-LOADING");
        } catch (UncheckedIOException notYet) {
            return false;
        }
    }
}
