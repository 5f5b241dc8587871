package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Certificates;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Servers that are given by name. One authority has signed for db.test and for a stranger, as a public one would. */
class HostNamesIT {
    private static final String MISMATCH = "the certificate is for stranger.test, not for ";

    /** A server, with a plain connection for the test alone. */
    private record Server(ServerProcess process, Client client, int tlsPort) {
        void ok(String command) {
            assertThat(client.run(command)).isEqualTo("+OK");
        }

        void show(String name) {
            ok("CONFIG SET tls-cert-file %1$s.crt tls-key-file %1$s.key".formatted(name));
        }

        void awaitLog(String text) {
            Await.until("the log has " + text, () -> process.log().contains(text));
        }

        void awaitReply(String command, String part) {
            Await.until(command + " gives " + part, () -> client.run(command).contains(part));
        }
    }

    @TempDir
    Path folder;

    private final List<Server> servers = new ArrayList<>();

    @BeforeEach
    void makeNames() throws IOException {
        Certificates.make(folder, "root ca; sign db.test ca; sign stranger.test ca");
        Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost db.test\n");
    }

    @AfterEach
    void stopAll() {
        for (Server server : servers) {
            server.client.close();
            server.process.close();
        }
    }

    @Test
    void theProgramsSendNoPasswordToAStranger() {
        Server stranger = redis("stranger.test");
        stranger.ok("ACL SETUSER app on >secret +@all");
        String options = " --user app --cacert ca.crt -p " + stranger.tlsPort;
        String named = options + " --tls -h db.test";
        for (String line : List.of(
                "cli" + options + " -u rediss://db.test:" + stranger.tlsPort + " PING",
                "cli" + options + " --tls --sni db.test PING",
                "latency" + named,
                "benchmark" + named + " -n 1 -c 1 -t ping")) {
            Outcome refused = run(line);
            assertThat(refused.status()).as(line).isOne();
            assertThat(refused.err()).as(line).contains(MISMATCH + "db.test", "--tls-verify-hostname no");
        }
        assertThat(stranger.client.run("INFO commandstats")).doesNotContain("cmdstat_auth");
        for (String way : List.of("--tls-verify-hostname no", "--sni stranger.test", "-h localhost")) {
            assertThat(run("cli" + named + " " + way + " PING").out()).as(way).isEqualTo("PONG\n");
        }
    }

    @Test
    void aRedirectionToAnAddressKeepsTheCheck() {
        Server first = redis("db.test", "--cluster-enabled", "yes", "--cluster-config-file", "first.conf");
        Server owner = redis("stranger.test", "--cluster-enabled", "yes", "--cluster-config-file", "owner.conf");
        for (Server node : servers) {
            node.ok("CONFIG SET tls-cluster yes");
            node.ok("CONFIG SET requirepass secret");
        }
        owner.ok("CLUSTER ADDSLOTSRANGE 0 16383");
        String bus = owner.client.run("CLUSTER NODES").replaceFirst("(?s)[^@]*@(\\d+).*", "$1");
        first.ok("CLUSTER MEET 127.0.0.1 " + owner.tlsPort + " " + bus);
        servers.forEach(node -> node.awaitReply("CLUSTER INFO", "cluster_state:ok"));

        String line = "cli -c --tls --cacert ca.crt -h db.test -p " + first.tlsPort + " INCR n";
        assertThat(run(line).err()).contains(MISMATCH + "127.0.0.1 or db.test");
        owner.show("db.test");
        assertThat(run(line).out()).isEqualTo("1\n");
    }

    @Test
    void aReplicaFollowsNoStranger() {
        Server primary = redis("stranger.test");
        Server replica = kermes(List.of(), "--replicaof", "db.test", "" + primary.tlsPort);
        replica.awaitLog(MISMATCH + "db.test. To accept any name from a private authority, use tls-verify-hostname no");
        assertThat(primary.client.run("INFO commandstats")).doesNotContain("cmdstat_ping");
        replica.ok("CONFIG SET tls-verify-hostname no");
        replica.awaitReply("ROLE", "connected");

        replica.ok("REPLICAOF NO ONE");
        replica.ok("CONFIG SET tls-verify-hostname yes");
        primary.show("db.test");
        replica.ok("REPLICAOF db.test " + primary.tlsPort);
        replica.awaitReply("ROLE", "connected");
    }

    @Test
    void aSentinelChecksThePrimaryAndTheReplicasThatItLeadsTo() throws IOException {
        Server primary = redis("stranger.test");
        Server replica = redis("stranger.test", "--replicaof", "127.0.0.1", "" + primary.tlsPort);
        primary.awaitReply("INFO replication", "port=" + replica.tlsPort);
        Path file = Files.writeString(
                folder.resolve("sentinel.conf"),
                "sentinel resolve-hostnames yes\nsentinel monitor g db.test " + primary.tlsPort + " 2\n");
        Server sentinel = kermes(List.of(file.toString(), "--sentinel"));
        sentinel.awaitLog(MISMATCH + "db.test.");
        primary.show("db.test");
        sentinel.awaitLog(MISMATCH + "127.0.0.1 or db.test");
        assertThat(replica.client.run("CLIENT LIST")).doesNotContain("name=sentinel");
        replica.show("db.test");
        replica.awaitReply("CLIENT LIST", "name=sentinel");
    }

    @Test
    void migrateSendsNoKeyToAStranger() {
        Server target = redis("stranger.test");
        Server source = kermes(List.of(), "--tls-cluster", "yes");
        source.ok("SET k v");
        String migrate = "MIGRATE db.test " + target.tlsPort + " k 0 20000";
        assertThat(source.client.run(migrate)).startsWith("-IOERR").contains(MISMATCH + "db.test");
        target.show("db.test");
        source.ok(migrate);
    }

    /** Each answer is looked for once, so a cache of any length would show. */
    @Test
    void everyConnectionLooksItsNameUpAgain() throws IOException {
        Server target = redis("db.test");
        Server source = kermes(List.of());
        source.ok("SET k v");
        String migrate = "MIGRATE moving.test " + target.process.port() + " k 0 5000";
        assertThat(source.client.run(migrate)).startsWith("-IOERR");
        Files.writeString(folder.resolve("hosts"), "127.0.0.1 moving.test\n");
        source.ok(migrate + " COPY");
        Files.writeString(folder.resolve("hosts"), "");
        target.client.run("CLIENT KILL SKIPME yes");
        assertThat(source.client.run(migrate + " REPLACE")).startsWith("-IOERR");
    }

    private Server redis(String name, String... more) {
        List<String> options = options(name, more);
        options.addAll(List.of("--repl-diskless-sync-delay", "0", "--cluster-port", "" + ServerProcess.freePort()));
        return add(ServerProcess.redis(folder, options.toArray(String[]::new)), options);
    }

    private Server kermes(List<String> first, String... more) {
        List<String> program =
                new ArrayList<>(List.of("env", "KERMES_JAVA_OPTS=" + hostsOption(), Packaged.program("kermes-server")));
        program.addAll(first);
        List<String> options = options("db.test", more);
        options.addAll(List.of("--appendonly", "no"));
        return add(
                new ServerProcess(program, ServerProcess.freePort(), folder, options.toArray(String[]::new)), options);
    }

    private static List<String> options(String name, String... more) {
        String tls = "--tls-port %d --tls-cert-file %2$s.crt --tls-key-file %2$s.key --tls-ca-cert-file ca.crt"
                + " --tls-auth-clients no --tls-replication yes";
        List<String> options = new ArrayList<>(
                List.of(tls.formatted(ServerProcess.freePort(), name).split(" ", -1)));
        options.addAll(List.of(more));
        return options;
    }

    private Server add(ServerProcess process, List<String> options) {
        Server server = new Server(process, process.connect(), Integer.parseInt(options.get(1)));
        servers.add(server);
        return server;
    }

    private Outcome run(String line) {
        ProcessBuilder builder = new ProcessBuilder(line.split(" ", -1)).directory(folder.toFile());
        builder.command().set(0, Packaged.program("kermes-" + builder.command().get(0)));
        builder.environment().put("KERMES_JAVA_OPTS", hostsOption());
        builder.environment().put("REDISCLI_AUTH", "secret");
        return Outcome.of("", builder);
    }

    private String hostsOption() {
        return "-Djdk.net.hosts.file=" + folder.resolve("hosts");
    }
}
