package dev.kermes.dist;

import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.ServerProcess;
import java.nio.file.Path;
import java.util.List;

/** The programs as {@code mvn package} lays them out. */
final class Packaged {
    static final Path HOME = Path.of(System.getProperty("kermes.home"));

    static {
        // Left to the first server, the class-data archive is made at the lowest priority, and starts are slow
        // meanwhile.
        Outcome.of("", program("kermes-server"), "--version");
    }

    private Packaged() {}

    static String program(String name) {
        return HOME.resolve("bin").resolve(name).toString();
    }

    static ServerProcess server(Path folder, String... options) {
        return server(ServerProcess.freePort(), folder, options);
    }

    static ServerProcess server(int port, Path folder, String... options) {
        return new ServerProcess(List.of(program("kermes-server")), port, folder, options);
    }
}
