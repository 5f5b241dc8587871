package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.Programs;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Setting a cluster up with --cluster, and using it with -c. */
class ShellClusterIT extends ShellClusterFixture {
    @Test
    void buildsACluster() throws IOException {
        Programs.require("redis-cli");
        for (int i = 0; i < 6; i++) {
            addNode();
        }
        String create = "create --cluster-replicas 1 " + addresses();
        assertThat(sh("cli --cluster " + create, "no\r\n").out())
                .contains("Slots 5461 - 10922")
                .doesNotContain("MEET");
        assertThat(fail(create)).contains("The input ended before an answer. --cluster-yes");
        assertThat(sh("export REDISCLI_CLUSTER_YES=1; cli --cluster " + create).out())
                .endsWith(COVERED);
        assertThat(node(3).self()).contains("slave " + node(0).id());
        assertThat(fail(create)).contains("is not empty");

        redis.run("MSET a 1 b 2 c 3");
        String importing = "import " + node(0) + " --cluster-from 127.0.0.1:" + server.port();
        succeed(importing + " --cluster-copy");
        redis.run("SET a 4");
        assertThat(fail(importing)).contains("BUSYKEY");
        succeed(importing + " --cluster-replace");
        assertThat(List.of(route("GET", "a"), route("GET", "b"), redis.run("DBSIZE")))
                .containsExactly("\"4\"", "\"2\"", ":0");

        String check = "check 127.0.0.1 " + node(0).server().port() + " --cluster-search-multiple-owners";
        assertThat(succeed(check).lines())
                .containsExactlyInAnyOrderElementsOf(sh("TERM=dumb redis-cli --cluster " + check)
                        .out()
                        .lines()
                        .toList());
        assertThat(succeed("backup " + node(1) + " .")).contains("[OK] Backup created");
        assertThat(read("nodes.json")).contains("\"slots\": [[5461,10922]]");
        assertThat(sh("for file in redis-node-*.rdb; do head -c 5 $file; done").out())
                .isEqualTo("REDIS".repeat(3));
        assertThat(succeed("set-timeout " + node(0) + " 2500")).endsWith("6 OK, 0 ERR.\n");
        assertThat(node(5).run("CONFIG GET cluster-node-timeout")).contains("2500");
        assertThat(succeed("call " + node(0) + " ECHO -2 --cluster-only-replicas")
                        .lines())
                .containsExactlyInAnyOrder(">>> Calling ECHO -2", node(3) + ": -2", node(4) + ": -2", node(5) + ": -2");

        assertThat(fail("del-node " + node(0) + " " + node(1).id())).contains("is not empty!");
        succeed("del-node " + node(0) + " " + node(5).id());
        assertThat(node(1).run("CLUSTER NODES")).doesNotContain(node(5).id());
        assertThat(node(5).run("CLUSTER INFO")).contains("cluster_known_nodes:1\r");

        String library = "#!lua name=a\nredis.register_function('seven', function() return 7 end)";
        succeed("call " + node(0) + " FUNCTION LOAD \"" + library + "\" --cluster-only-masters");
        Node primary = addNode();
        succeed("add-node " + primary + " " + node(3));
        assertThat(primary.run("FCALL seven 0")).isEqualTo(":7");
        Node replica = addNode();
        assertThat(succeed(
                        "add-node " + replica + " " + node(0) + " --cluster-slave --cluster-master-id " + primary.id()))
                .endsWith("[OK] New node added correctly.\n");
        assertThat(succeed("del-node " + primary + " " + primary.id())).contains(replica + " as replica of " + node(2));
    }

    @Test
    void followsRealRedirects() throws IOException {
        createCluster();
        String cli = "cli -c -p " + node(0).server().port() + " ";
        String far = tag(6000);
        String hop = "-> Redirected to slot [6000] located at " + node(1) + "\n";
        assertThat(sh(cli + "--pipeline", "SET " + far + " 1\nINCR " + far + "\n")
                        .out())
                .isEqualTo(hop + "OK\n2\n");
        assertThat(sh(cli, "MULTI\nINCR " + far + "\nINCR " + far + "\nEXEC\n").out())
                .isEqualTo("OK\n" + hop + "QUEUED\nQUEUED\n3\n4\n");
        assertThat(sh(cli, "MULTI\nINCR " + tag(1) + "\nINCR " + far + "\nEXEC\n")
                        .out())
                .contains("MOVED 6000", "EXECABORT");

        Process subscriber = start(cli);
        feed(subscriber, "SSUBSCRIBE " + far + "\nSSUBSCRIBE " + tag(1) + "\n");
        subscriber.getOutputStream().close();
        awaitOutput("MOVED 1 ");
        assertThat(sh(cli + "SPUBLISH " + far + " hello").out()).isEqualTo("1\n");
        awaitOutput("hello");

        node(2).ok("CLUSTER SETSLOT 6000 IMPORTING " + node(1).id());
        node(1).ok("CLUSTER SETSLOT 6000 MIGRATING " + node(2).id());
        assertThat(sh(cli, "MULTI\nINCR " + far + "new\nINCR " + far + "new\nEXEC\nGET " + far + "\n")
                        .out())
                .contains("QUEUED\nQUEUED\n1\n2\n")
                .endsWith("\n4\n");
        assertThat(node(2).keysIn(6000)).isOne();

        node(0).ok("CONFIG SET cluster-preferred-endpoint-type unknown-endpoint");
        assertThat(sh(cli + "GET " + far).out()).isEqualTo("4\n");
        node(0).ok("CONFIG SET cluster-preferred-endpoint-type hostname");
        assertThat(sh(cli + "GET " + far).out()).startsWith("MOVED 6000 ?:");
        node(1).ok("CONFIG SET cluster-announce-hostname localhost");
        Await.until("the name is known", () -> node(0).run("GET " + far).contains("localhost"));
        try (ShellScreen screen = new ShellScreen(this, cli)) {
            screen.awaitEnd(node(0) + ">").type("GET " + far + "\n").await("\"4\"");
            screen.awaitEnd("localhost:" + node(1).server().port() + ">");
        }

        node(1).server().kill();
        assertThat(sh(cli, "GET " + far + "\nPING\n").out()).endsWith("PONG\n");
    }

    @Test
    void reachesEachNodeWithItsLoginOverTlsAndIpv6() throws IOException {
        Programs.require("openssl");
        sh(
                "openssl req -x509 -nodes -days 2 -keyout key -out crt -subj /CN=db -newkey ec -pkeyopt ec_paramgen_curve:P-256");
        String host = sh("cat /proc/net/if_inet6").out().contains("0".repeat(31) + "1 ") ? "[::1]" : "127.0.0.1";
        String tls = "--bind 127.0.0.1 -::1 --tls-cluster yes --tls-cert-file %1$s/crt --tls-key-file %1$s/key"
                + " --tls-ca-cert-file %1$s/crt --tls-port %2$s";
        StringBuilder addresses = new StringBuilder();
        for (int i = 0; i < 3; i++) {
            int port = ServerProcess.freePort();
            Node node = addNode(tls.formatted(folder, port).split(" ", -1));
            node.ok("ACL SETUSER admin on >secret ~* +@all");
            node.ok("CONFIG SET requirepass other");
            addresses.append(" '").append(host).append(':').append(port).append("'");
        }
        String first = addresses.toString().split(" ", -1)[1];
        String options = " --tls --cacert crt --cert crt --key key --user admin --cluster-yes -a ";
        assertThat(fail("create" + addresses + options + "wrong")).contains("refused AUTH: WRONGPASS");
        succeed("create" + addresses + options + "secret");
        node(1).ok("SET " + tag(5461) + " value");
        succeed(reshard(node(1), node(2), 1).replace(node(1).toString(), first) + options + "secret");
        assertThat(node(2).run("GET " + tag(5461))).isEqualTo("\"value\"");
    }

    @Test
    void saysWhatIsWrong() throws IOException {
        Node node = addNode();
        Map.of(
                        "check",
                        "Use: --cluster check HOST:PORT",
                        "check 7000",
                        "Invalid address format",
                        "chek",
                        "Unknown --cluster subcommand 'chek'",
                        "info 127.0.0.1:" + server.port(),
                        "is not configured as a cluster node",
                        "create " + node + " " + node,
                        "At least 3 nodes are required",
                        "create " + (node + " ").repeat(3),
                        "are the same node",
                        "rebalance " + node + " --cluster-weight " + node.id() + "=-1",
                        "must be a number",
                        "reshard " + node + " --cluster-simulate",
                        "Only rebalance")
                .forEach((action, complaint) -> assertThat(fail(action)).contains(complaint));

        try (ShellScreen screen =
                new ShellScreen(this, "cli --cluster call " + node + " ECHO \"$(printf '\\033[2J')\" --raw")) {
            screen.await("status 0").await(">>> Calling ECHO \\x1b[2J").await(node + ": \\x1b[2J");
        }

        addNode();
        addNode("--cluster-announce-bus-port", "" + ServerProcess.freePort());
        assertThat(fail("create " + node(2) + " " + node(1) + " " + node + " --cluster-yes -t 1.5 --cluster-timeout 1"))
                .contains("Gave up after 1.501 s of waiting for the cluster to join", "bus ports");

        node.ok("CLIENT PAUSE 60000");
        assertThat(sh("cli -t 0.2 --cluster check " + node))
                .isEqualTo(new Outcome(1, "", node + " did not answer PING within 0.2 s\n"));
    }
}
