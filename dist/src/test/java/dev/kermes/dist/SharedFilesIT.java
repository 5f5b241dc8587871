package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Files that another user owns and the server's group may write, as under Kubernetes' fsGroup. Only root can set that
 * up. The server then runs without root's powers.
 */
class SharedFilesIT {
    private static final int SHARED_GROUP = 4322;
    private static final List<String> POWERLESS =
            List.of("setpriv", "--bounding-set=-all", "--inh-caps=-all", "--groups=" + SHARED_GROUP);

    @TempDir
    Path folder;

    @BeforeEach
    void requireRoot() {
        assumeTrue(
                Outcome.of("", "sh", "-c", String.join(" ", POWERLESS) + " true")
                                .status()
                        == 0,
                "It needs root");
    }

    @Test
    void aSentinelKeepsItsState() throws IOException {
        Path file = share("sentinel.conf", "", SHARED_GROUP, "rw-rw----");
        try (ServerProcess sentinel = start(List.of(file.toString(), "--sentinel"));
                Client client = sentinel.connect()) {
            // It answers only once it has written its id.
            assertThat(file).content().contains(client.call("SENTINEL", "MYID").text());
            assertShared(file);
        }
    }

    @Test
    void aNodeRewritesAndSavesAllItsFiles() throws IOException {
        Path config = share("kermes.conf", "aclfile users.acl\nappendonly no\n", SHARED_GROUP, "rw-rw----");
        Path nodes = share("nodes.conf", "", SHARED_GROUP, "rw-rw----");
        share("nodes.conf.lock", "", SHARED_GROUP, "rw-rw----");
        Path users = share("users.acl", "", SHARED_GROUP + 1, "rw-rw-rw-");
        String busPort = "" + ServerProcess.freePort();
        try (ServerProcess node =
                        start(List.of(config.toString()), "--cluster-enabled", "yes", "--cluster-port", busPort);
                Client client = node.connect()) {
            for (String command : List.of("CLUSTER ADDSLOTS 7", "CONFIG REWRITE", "ACL SAVE")) {
                assertThat(client.run(command)).as(command).isEqualTo("+OK");
            }
            assertThat(nodes).content().contains("connected 7");
            assertShared(nodes);
            assertShared(config);
            assertThat(mode(users)).as("another group's rights pass to none").isEqualTo("rw----rw-");

            share("kermes.conf", "", SHARED_GROUP, "rw-r-----");
            assertThat(client.run("CONFIG REWRITE")).contains(config + ": Permission denied");
            assertThat(config).isEmptyFile();
        }
    }

    private ServerProcess start(List<String> first, String... options) {
        List<String> program = new ArrayList<>(POWERLESS);
        program.add(Packaged.program("kermes-server"));
        program.addAll(first);
        return new ServerProcess(program, ServerProcess.freePort(), folder, options);
    }

    private Path share(String name, String text, int group, String mode) throws IOException {
        Path file = Files.writeString(folder.resolve(name), text);
        Files.setAttribute(file, "unix:uid", 4321);
        Files.setAttribute(file, "unix:gid", group);
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(mode));
    }

    private static void assertShared(Path file) throws IOException {
        assertThat(Files.getAttribute(file, "unix:gid")).isEqualTo(SHARED_GROUP);
        assertThat(mode(file)).isEqualTo("rw-rw----");
    }

    private static String mode(Path file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
    }
}
