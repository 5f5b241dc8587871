package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.ServerProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** dist/run, in a stand-in checkout whose "build" links the programs that Maven has just packaged. */
class DevRunIT {
    @TempDir
    Path temporary;

    private Path checkout;
    private int port = ServerProcess.freePort();

    @BeforeEach
    void layOut() throws IOException {
        checkout = temporary.resolve("a checkout");
        Files.createDirectories(checkout.resolve("dist/src"));
        Files.createFile(checkout.resolve("pom.xml"));
        Files.createFile(checkout.resolve("dist/pom.xml"));
        Files.copy(Packaged.HOME.resolve("../../run"), checkout.resolve("dist/run"));
        Path maven = Files.writeString(temporary.resolve("mvn"), """
                #!/bin/sh
                echo compiling
                cat >/dev/null
                ln -sfn '%s' '%s/dist/target/kermes'
                """.formatted(Packaged.HOME, checkout));
        Files.setPosixFilePermissions(maven, PosixFilePermissions.fromString("rwx------"));
    }

    @Test
    void buildsOnlyWhenStaleAndKeepsTheData() throws IOException {
        Outcome first = run("SET greeting hello\nGET greeting\n");
        assertThat(first).isEqualTo(new Outcome(0, "OK\nhello\n", "Building Kermes...\ncompiling\n"));
        assertThat(run("", "GET", "greeting")).isEqualTo(new Outcome(0, "hello\n", ""));
        assertThat(checkout.resolve(".dev/server.log")).content().contains("port " + port, "ready to exit");

        Files.setLastModifiedTime(
                checkout.resolve("dist/src"), FileTime.from(Instant.now().plusSeconds(60)));
        assertThat(run("", "-e", "NOSUCH")).satisfies(failed -> {
            assertThat(failed.status()).isEqualTo(1);
            assertThat(failed.err()).contains("compiling");
        });
    }

    @Test
    void leavesAServerThatHasThePortAlone() {
        try (ServerProcess other = Packaged.server(temporary);
                Client client = other.connect()) {
            port = other.port();
            assertThat(run("SET mine 1\n").out()).isEqualTo("OK\n");
            assertThat(client.run("DBSIZE")).isEqualTo(":0");
        }
    }

    @Test
    void startsAndStopsAGroupWithItsSentinels() {
        Outcome group = run("INFO sentinel\n", "sentinel");
        assertThat(group.out()).as(group.err()).contains("name=mymaster,status=ok", "slaves=2,sentinels=3");
        assertLeavesNothing(group, 6);
    }

    @Test
    void startsAndStopsACluster() {
        Outcome cluster = run("SET a 1\nGET a\nCLUSTER INFO\n", "cluster");
        assertThat(cluster.out())
                .as(cluster.err())
                .contains("Redirected", "OK\n1\n", "known_nodes:6", "cluster_size:3");
        assertLeavesNothing(cluster, 6);
    }

    @Test
    void startsAndStopsARaftGroup() {
        ProcessBuilder builder = builder("raft", "RAFT", "MEMBERS");
        builder.environment()
                .put("KERMES_DEV_RAFT_PORTS", port + " " + ServerProcess.freePort() + " " + ServerProcess.freePort());
        Outcome group = Outcome.of("", builder);
        assertThat(group.out()).as(group.err()).contains("127.0.0.1:" + port, "follower");
        assertLeavesNothing(group, 3);
    }

    @Test
    void refusesAFolderOfAnotherUsers() throws IOException {
        Path theirs = Files.createDirectory(temporary.resolve("theirs"));
        assumeTrue(Outcome.of("", "chown", "12345", theirs.toString()).status() == 0, "Only root can give it away");
        ProcessBuilder builder = builder("PING");
        builder.environment().put("KERMES_DEV_DIR", theirs.toString());
        Outcome outcome = Outcome.of("", builder);
        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).endsWith("belongs to another user: " + theirs + "\n");
        assertThat(theirs).isEmptyDirectory();
    }

    private void assertLeavesNothing(Outcome group, int servers) {
        assertThat(Pattern.compile("pid (\\d+)").matcher(group.err()).results())
                .hasSize(servers)
                .noneMatch(pid -> ProcessHandle.of(Long.parseLong(pid.group(1))).isPresent());
        assertThat(checkout.resolve(".dev")).isEmptyDirectory();
    }

    private Outcome run(String stdin, String... arguments) {
        return Outcome.of(stdin, builder(arguments));
    }

    private ProcessBuilder builder(String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(checkout.resolve("dist/run").toString());
        builder.directory(temporary.toFile()).command().addAll(List.of(arguments));
        builder.environment().merge("PATH", temporary.toString(), (path, first) -> first + File.pathSeparator + path);
        builder.environment().put("KERMES_DEV_PORT", "" + port);
        builder.environment().put("KERMES_DEV_SENTINEL_PORT", "0");
        builder.environment().put("KERMES_DEV_CLUSTER_PORT", "0");
        builder.environment().remove("KERMES_DEV_DIR");
        return builder;
    }
}
