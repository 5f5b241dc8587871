package dev.kermes.dist;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The options that cover a whole cluster under -c. */
class ShellWholeClusterIT extends ShellClusterFixture {
    private static final String LIBRARY =
            "FUNCTION LOAD \"#!lua name=a\\nredis.register_function('seven', function() return 7 end)\"\n";

    @Test
    void loadsListsAndSavesAllKeysFromAReplicaWithAPassword() throws IOException {
        createCluster();
        Node replica = addNode("--masterauth", "pw");
        succeed("add-node " + replica + " " + node(0) + " --cluster-slave");
        nodes.forEach(node -> node.ok("CONFIG SET requirepass pw maxmemory-policy allkeys-lfu"));
        String entry = " -p " + replica.server().port() + " ";
        String cli = "export REDISCLI_AUTH=pw; cli" + entry;

        String input = "AUTH pw\nSET gone 1\nFLUSHALL\n" + LIBRARY + lines(3000, "SET key:%d 1 EX 1000\n")
                + "MULTI\nRPUSH {t}list a b\nINCR {t}n\nEXEC\nPING";
        Outcome load = sh("cli -c --json --pipe" + entry, input);
        assertThat(load).isEqualTo(new Outcome(0, "{\"errors\":0,\"replies\":3009}\n", ""));
        assertThat(node(1).run("FCALL seven 0")).isEqualTo(":7");

        assertThat(sh(cli + "-c --scan").out().lines()).hasSize(3002).doesNotHaveDuplicates();
        assertThat(sh(cli + "-c --bigkeys").out()).contains("Sampled 3002 keys", "1 lists with 2 items");
        assertThat(sh(cli + "-c --memkeys --csv").out()).contains("\n\"string\",3001,");
        assertThat(sh(cli + "-c --hotkeys --json").out()).startsWith("{\"sampled\":3002,\"complete\":true,");
        assertThat(sh(cli + "-c --stat -i 0.01 --json | head -1").out()).startsWith("{\"keys\":3002,");
        assertThat(restored(cli + "-c --rdb dump.rdb", "DBSIZE", "FCALL seven 0", "PERSIST key:7"))
                .containsExactly(":3002", ":7", ":1");
        assertThat(restored(cli + "-c --functions-rdb - > dump.rdb", "DBSIZE", "FCALL seven 0"))
                .containsExactly(":0", ":7");

        for (String mode : List.of("--scan", "--bigkeys", "--rdb one.rdb", "--stat -i 0.01 | head -1", "--pipe")) {
            assertThat(sh(cli + mode, "SET a 1\n").err()).as(mode).contains("sees only one node of a cluster");
        }
    }

    @Test
    void coversAHalfMovedSlotAndRefusesAPartOfTheCluster() throws IOException {
        createCluster();
        String tag = tag(16000);
        assertThat(sh(cli(0) + "--pipe", lines(10, "SET " + tag + "%d old\n")).status())
                .isZero();
        node(1).ok("CLUSTER SETSLOT 16000 IMPORTING " + node(2).id());
        node(2).ok("CLUSTER SETSLOT 16000 MIGRATING " + node(1).id());
        node(2).ok("MIGRATE 127.0.0.1 " + node(1).server().port() + " " + tag + "0 0 5000");
        node(2).ok("MIGRATE 127.0.0.1 " + node(1).server().port() + " " + tag + "1 0 5000 COPY");

        String input = """
                APPEND @0 1
                APPEND @2 1
                MULTI
                APPEND @0 2
                EXEC
                APPEND @0 3
                SET @new 1
                INCR @0
                MULTI
                SET a 1
                SET b 1
                EXEC
                MSET @2 x @0 x
                SET @2 overtook
                """;
        Outcome load = sh(cli(0) + "--pipe --pipe-timeout 0.5", input.replace("@", tag));
        assertThat(load.status()).isOne();
        assertThat(load.err())
                .matches(
                        "line 8: ERR .*\nline 9: CROSSSLOT .*\nNo node took .*line 13 and later ones may not have run.\n");
        assertThat(List.of(route("GET", tag + 0), route("GET", tag + 2))).containsExactly("\"old123\"", "\"old1\"");
        assertThat(sh(cli(1) + "--scan").out().lines().distinct()).hasSize(11);
        assertThat(sh(cli(1) + "--bigkeys").out()).contains("0\" has 6 bytes");
        assertThat(restored(cli(1) + "--rdb - > dump.rdb", "DBSIZE")).containsExactly(":11");
        assertThat(sh("cli --cluster check " + node(0) + " --json"))
                .isEqualTo(new Outcome(
                        1,
                        "{\"ok\":false,\"nodes_agree\":true,\"open_slots\":[16000],\"uncovered_slots\":[],"
                                + "\"shared_slots\":null,\"unreachable\":[]}\n",
                        ""));
        assertThat(succeed("info " + node(0) + " --csv"))
                .startsWith("node,id,keys,slots,replicas\n\"" + node(0) + "\",\"" + node(0).id() + "\",0,5461,0\n");
        assertThat(succeed("call " + node(0) + " ECHO 'a\"b' --json").lines())
                .hasSize(3)
                .contains("{\"node\":\"" + node(1) + "\",\"reply\":\"a\\\"b\",\"error\":null}");

        node(0).ok("CLUSTER DELSLOTS 7");
        assertThat(sh(cli(0) + "--scan").err()).contains("no node serves slots [7]");
        node(0).ok("CLUSTER ADDSLOTS 7");
        node(2).server().kill();
        for (String mode : List.of("--scan", "--stat", "--pipe", "--rdb -", "--rdb lost.rdb")) {
            Outcome outcome = sh(cli(0) + mode, "SET b 1\n");
            assertThat(outcome.status()).as(mode).isOne();
            assertThat(outcome.out()).as(mode).isEmpty();
            assertThat(outcome.err()).as(mode).contains("Could not connect to " + node(2));
        }
        assertThat(folder.resolve("lost.rdb")).doesNotExist();
    }

    @Test
    void keepsEachKeysOrderWhileSlotsMove() throws Exception {
        createCluster();
        List<String> tags = List.of(tag(0), tag(1), tag(2), tag(3));
        Process load = start(cli(1) + "--pipe");
        ProcessBuilder resharding = builder("cli --cluster " + reshard(node(0), node(1), 4));
        Process reshard = null;
        int count = 0;
        for (; reshard == null || reshard.isAlive(); count++) {
            for (String tag : tags) {
                feed(
                        load,
                        "RPUSH @a #\nMULTI\nRPUSH @a #t\nRPUSH @b #\nEXEC\n"
                                .replace("@", tag)
                                .replace("#", "" + count));
            }
            if (reshard == null) {
                Await.until("the load has begun", () -> node(0).keysIn(3) == 2);
                reshard = resharding
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .start();
            }
            String length = ":" + (count + 1);
            while (load.isAlive() && !route("LLEN", tags.get(3) + "b").equals(length)) {
                Thread.onSpinWait();
            }
        }
        assertThat(reshard.exitValue()).isZero();
        assertThat(finish(load)).as(output()).isZero();
        for (String tag : tags) {
            assertThat(node(1).client().call("LRANGE", tag + "a", 0, -1).texts())
                    .isEqualTo(lines(count, "%d\n%1$dt\n").lines().toList());
        }
    }

    private String cli(int place) {
        return "cli -c -p " + node(place).server().port() + " ";
    }

    private static String lines(int count, String format) {
        return IntStream.range(0, count).mapToObj(format::formatted).collect(joining());
    }

    /** Runs a line that writes dump.rdb, and asks a server that has loaded it. */
    private List<String> restored(String line, String... questions) throws IOException {
        Outcome outcome = sh(line);
        assertThat(outcome.status()).as("%s", outcome).isZero();
        assertThat(sh("ls").out()).doesNotContain("partial");
        Path home = Files.createTempDirectory(folder, "restored");
        Files.move(folder.resolve("dump.rdb"), home.resolve("dump.rdb"));
        try (ServerProcess loaded = ServerProcess.redis(home);
                Client client = loaded.connect()) {
            return Stream.of(questions).map(client::run).toList();
        }
    }
}
