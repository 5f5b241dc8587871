package dev.kermes.server.process;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * {@code daemonize yes}. A JVM cannot fork, so the server starts again as a child, whose output is a pipe to its parent.
 * The parent shows what comes through, until the child either sends {@link #READY} or exits.
 */
public final class Daemon {
    private static final String CHILD = "kermes.daemon";
    private static final int READY = 0;

    private Daemon() {}

    public static boolean isChild() {
        return Boolean.getBoolean(CHILD);
    }

    /** Returns the status that the parent should exit with. */
    public static int spawn(Class<?> main, List<String> arguments, byte[] input) throws IOException {
        Process child = new ProcessBuilder(command(main, arguments))
                .redirectErrorStream(true)
                .start();
        try (OutputStream in = child.getOutputStream()) {
            in.write(input);
        } catch (IOException childHasExited) {
            // Its output says why.
        }
        InputStream out = child.getInputStream();
        int next = out.read();
        for (; next > READY; next = out.read()) {
            System.err.write(next);
        }
        System.err.flush();
        return next == READY ? 0 : child.onExit().join().exitValue();
    }

    /** Lets the parent go. The JVM puts /dev/null in the place of a standard stream that is closed. */
    public static void detach() throws IOException {
        System.out.write(READY);
        System.out.close();
        System.err.close();
        System.in.close();
    }

    private static List<String> command(Class<?> main, List<String> arguments) {
        List<String> command = new ArrayList<>();
        // A session of its own keeps the terminal's signals away. Without setsid, ignoring SIGHUP has to do.
        Stream.of("/usr/bin/setsid", "/bin/setsid")
                .filter(program -> Files.isExecutable(Path.of(program)))
                .findFirst()
                .ifPresent(command::add);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-D" + CHILD + "=true", "-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(arguments);
        return command;
    }
}
