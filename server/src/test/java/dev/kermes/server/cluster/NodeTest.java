package dev.kermes.server.cluster;

import static dev.kermes.server.cluster.TestCluster.address;
import static dev.kermes.server.cluster.TestCluster.await;
import static dev.kermes.server.cluster.TestCluster.id;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.server.TestServer;
import dev.kermes.server.config.ConfigReader;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.Programs;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How a node starts, and its files and sockets. */
class NodeTest {
    @TempDir
    private Path folder;

    @Test
    void itsFileIsItsOwnAndADamagedOneIsLeftAlone() throws IOException {
        Path file = folder.resolve("nodes.conf");
        try (TestServer first = withFiles()) {
            first.check("CLUSTER SAVECONFIG");
            assertThat(file).content().contains(id(first), ":" + first.port() + "@");
            assertThatThrownBy(this::withFiles).hasMessageContaining("nodes.conf: In use by a running Kermes");
        }
        String whole = Files.readString(file);
        Files.writeString(file, "nonsense\n" + whole);
        assertThatThrownBy(this::withFiles).hasMessageContaining("nodes.conf").hasMessageContaining("line 1");
        assertThat(file).content().isEqualTo("nonsense\n" + whole);
    }

    @Test
    void keepsItsIdWhenAnEditorHasSavedItsFile() throws IOException {
        String id;
        try (TestServer first = withFiles()) {
            id = id(first);
        }
        Path file = folder.resolve("nodes.conf");
        Files.writeString(file, "\uFEFF" + Files.readString(file).replace("\n", "\r\n\r\n"));
        try (TestServer again = withFiles()) {
            assertThat(id(again)).isEqualTo(id);
        }
    }

    @Test
    void takesTheSlotsOfALoneServersKeysButNoOtherDatabase() {
        try (TestServer lone = new TestServer("--dir", folder.toString(), "--appendonly", "yes")) {
            lone.check("SET b 1");
        }
        try (TestServer node = withFiles("--cluster-require-full-coverage", "no")) {
            assertThat(node.run("CLUSTER SLOTS")).startsWith("[[:3300, :3300, ");
            await(node, "GET b", "\"1\"");
        }
        try (TestServer lone = new TestServer("--dir", folder.toString(), "--appendonly", "yes")) {
            lone.check("SELECT 2\nSET k 1");
        }
        assertThatThrownBy(this::withFiles).hasMessageContaining("only database 0");
    }

    @Test
    void refusesDirectivesThatDoNotSuitIt() {
        assertThatThrownBy(() -> TestCluster.node("--replicaof", "127.0.0.1", "1"))
                .hasMessageContaining("not allowed in cluster mode");
        assertThatThrownBy(() -> TestCluster.node(
                        "--unixsocket", folder.resolve("socket").toString()))
                .hasMessageContaining("set cluster-port");
    }

    @Test
    void aReplicasRewrittenConfigStartsAgain() throws IOException {
        Path file = Files.writeString(folder.resolve("own.conf"), "port 0\ncluster-enabled yes\ndir " + folder);
        try (TestCluster cluster = new TestCluster()) {
            for (int run = 0; run < 2; run++) {
                try (TestServer node = new TestServer(ConfigReader.read(List.of(file.toString())), 1 << 28)) {
                    node.check("CLUSTER MEET 127.0.0.1 " + cluster.low.port());
                    await(node, "CLUSTER REPLICATE " + id(cluster.low), "+OK");
                    node.check("CONFIG REWRITE");
                }
            }
        }
        assertThat(file).content().doesNotContain("replicaof");
    }

    @Test
    void nonsenseOnTheBusClosesOnlyThatLink() {
        try (TestCluster cluster = new TestCluster();
                Client stranger = new Client(cluster.low.port() + 10_000)) {
            assertThat(stranger.send("GET", "b").awaitClose()).isZero();
            cluster.low.check("SET b 1 -> +OK");
            cluster.low.awaitInfo("cluster_connections", 2);
        }
    }

    @Test
    void theBusReplicationAndMigrateUseTls() {
        String make = "req -x509 -nodes -days 2 -keyout own.key -out own.crt -subj /CN=own -newkey rsa:2048";
        ProcessBuilder openssl = new ProcessBuilder((Programs.require("openssl") + " " + make).split(" ", -1));
        assertThat(Outcome.of("", openssl.directory(folder.toFile())).status()).isZero();
        int[] ports =
                IntStream.generate(ServerProcess::freePort).distinct().limit(4).toArray();
        try (TestServer one = withTls(ports[0], ports[1]);
                TestServer other = withTls(ports[2], ports[3])) {
            one.check("CLUSTER ADDSLOTSRANGE 0 16383\nCLUSTER MEET 127.0.0.1 " + ports[2] + " " + ports[3]);
            await(other, "GET b", "-MOVED 3300 " + address(one));
            await(one, "CLUSTER SETSLOT 3300 MIGRATING " + id(other), "+OK");
            assertThat(one.run("CLUSTER SHARDS")).contains("\"tls-port\", :" + ports[2]);
            other.check("CLUSTER SETSLOT 3300 IMPORTING " + id(one));
            one.check("CONFIG SET rdbcompression no\nDEBUG POPULATE 1 {b} 1000000");
            await(one, "CLUSTER INFO", "cluster_state:ok");
            assertThat(one.run("MIGRATE 127.0.0.1 " + other.port() + " {b}:0 0 200"))
                    .startsWith("-IOERR");
            one.check("MIGRATE 127.0.0.1 " + ports[2] + " {b}:0 0 10000 -> +OK");
            other.check("ASKING\nSTRLEN {b}:0 -> :1000000\nFLUSHALL\nCLUSTER REPLICATE " + id(one));
            other.awaitInfo("master_link_status", "up");
            assertThat(other.client().info("master_port")).isEqualTo("" + ports[0]);
            String viaTls = "--tls --insecure --cert own.crt --key own.key -p " + ports[2] + " GET a";
            ProcessBuilder cli = new ProcessBuilder((Programs.require("redis-cli") + " " + viaTls).split(" ", -1));
            assertThat(Outcome.of("", cli.directory(folder.toFile())).out())
                    .contains("MOVED 15495 127.0.0.1:" + ports[0]);
        }
    }

    private TestServer withFiles(String... options) {
        Stream<String> files =
                Stream.of("--dir", folder.toString(), "--appendonly", "yes", "--cluster-config-file", "nodes.conf");
        return TestCluster.node(Stream.concat(files, Stream.of(options)).toArray(String[]::new));
    }

    private TestServer withTls(int tlsPort, int busPort) {
        String options = "--dir %s --port %d --tls-port %d --cluster-port %d --tls-cluster yes --tls-replication yes"
                + " --tls-cert-file own.crt --tls-ca-cert-file own.crt --tls-key-file own.key";
        return TestCluster.node(options.formatted(folder, ServerProcess.freePort(), tlsPort, busPort)
                .split(" ", -1));
    }
}
