package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.Programs;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** kermes-benchmark, judged by what the server saw. No figure is asserted. */
class BenchmarkIT extends ShellFixture {
    @Test
    void runsTheTestsOfRedisBenchmarkAndPrintsItsCsv() {
        String options = " -c 3 -n 40 --csv";
        Outcome theirs = sh(Programs.require("redis-benchmark") + " -p " + server.port() + options);
        List<String> theirCalls = calls(redis);
        List<String> theirKeys = redis.call("KEYS", "*").texts();
        redis.run("FLUSHALL");
        redis.run("CONFIG RESETSTAT");

        // Redis 7.0 lacks this test.
        assertThat(shape(succeed("warm benchmark -P 7 --threads 2" + options)).replaceFirst("\"XADD.*\n", ""))
                .isEqualTo(shape(theirs.out()).replaceFirst("\"XADD.*\n", ""));
        assertThat(calls(redis)).containsAll(theirCalls).contains("xadd:calls=40");
        assertThat(redis.call("KEYS", "*").texts()).containsAll(theirKeys);
    }

    @Test
    void runsThemAllAgainstKermesInResp3() throws IOException {
        try (ServerProcess kermes = Packaged.server(Files.createDirectory(folder.resolve("kermes")));
                Client client = kermes.connect()) {
            assertThat(succeed("benchmark -3 --enable-tracking -n 500 -r 20 -d 20 -q -p " + kermes.port())
                            .lines())
                    .hasSize(21)
                    .allMatch(line -> line.matches("[^:]+: \\d+\\.\\d\\d requests per second, p50=\\d+\\.\\d{3} msec"));
            assertThat(calls(client)).contains("get:calls=500", "lrange:calls=2000", "hello:calls=50");
        }
    }

    @Test
    void fillsEveryKeyOnceAndNoticesAnotherKeysValue() {
        // Batches of 4 MB are written and read in pieces.
        assertThat(succeed("benchmark -t SET,get --fill -r 30 -d 1000000 -P 4 -c 2 --precision 1"))
                .contains("====== GET ======\n  30 requests completed", "throughput summary: ")
                .containsPattern("p99 +max\n( +\\d+\\.\\d){6}\n");
        assertThat(calls(redis)).contains("set:calls=30", "get:calls=30");
        assertThat(redis.run("DBSIZE")).isEqualTo(":30");
        redis.run("COPY key:000000000028 key:000000000029 REPLACE");
        assertThat(fail("benchmark -t get --fill -r 30 -d 1000000 --verify"))
                .startsWith("GET: Wrong reply from 127.0.0.1:")
                .contains("expected the 1000000 bytes that SET writes", "$1000000\\r\\n000000000028");
    }

    @Test
    void aSeedRepeatsItsNumbersOnAnyConnections() {
        String command = " --seed 7 -r 1000000000000 -n 200 -q SADD s __rand_int__:__rand_int__";
        succeed("benchmark" + command);
        succeed("benchmark -c 4 -P 9 --threads 3" + command);
        assertThat(redis.call("SMEMBERS", "s").texts())
                .hasSize(200)
                .allMatch(pair -> pair.matches("(\\d{12}):(?!\\1)\\d{12}"));
    }

    @Test
    void countsWhatItTimedAndNotTheWarmUp() {
        String line = succeed("benchmark --duration 0.05 --warmup 0.05 --json INCR n");
        long timed = Long.parseLong(line.replaceFirst("(?s).*\"requests\":(\\d+).*", "$1"));
        assertThat(timed)
                .isPositive()
                .isLessThan(Long.parseLong(redis.call("GET", "n").text()));
    }

    @Test
    void aCommandStaysTextInCsvAndJson() {
        String command = " -n 1 SET \"$(printf 'a\",\\n\\033[2J\\303\\251\\377')\"";
        assertThat(sh("cat | benchmark --cold --csv -x" + command, "v\0\r\n").out())
                .hasLineCount(2)
                .contains("\n\"SET a\"\",\\n\\x1b[2J\u00c3\u00a9\\xff\",\"");
        assertThat(redis.call("GET", redis.call("RANDOMKEY").text()).text()).isEqualTo("v\0\r\n");
        assertThat(succeed("benchmark --json" + command + " v"))
                .startsWith("{\"test\":\"SET a\\\",\\n\\u001b[2J\u00c3\u00a9\\\\xff v\",\"clients\":50,");
    }

    @Test
    void logsInAndSelectsOnEachNewConnection() {
        redis.run("ACL SETUSER ann on >secret ~* +@all");
        redis.run("CONFIG RESETSTAT");
        succeed("warm benchmark -s socket --user ann -a secret --dbnum 3 -k 0 -c 2 -n 12 -P 2 -q INCR n");
        assertThat(calls(redis)).containsExactlyInAnyOrder("auth:calls=6", "select:calls=6", "incr:calls=12");
        assertThat(fail("benchmark -u redis://127.0.0.1:" + server.port() + "/99 -t set"))
                .contains("DB index is out of range");
        assertThat(fail("benchmark --user ann -a wrong -t set")).contains("WRONGPASS");
        assertThat(keys()).containsExactly("3:n");
    }

    @Test
    void speaksTls() {
        sh(Programs.require("openssl") + " req -x509 -nodes -days 2 -keyout key -out crt -subj /CN=db.test"
                + " -newkey ec -pkeyopt ec_paramgen_curve:P-256");
        int port = ServerProcess.freePort();
        redis.run("CONFIG SET tls-cert-file crt tls-key-file key tls-ca-cert-file crt tls-port " + port);
        String benchmark = "benchmark --tls -p " + port + " --cert crt --key key --cacert crt -c 2 -t set,get -n 20";
        succeed(benchmark + " -d 100000 -P 3");
        assertThat(calls(redis)).contains("set:calls=20", "get:calls=20");
        assertThat(fail(benchmark + " --sni other.test")).startsWith("TLS failed");
    }

    @Test
    void sendsEachPrimaryOfAClusterItsOwnKeys() throws IOException {
        try (ServerProcess first = node("first", 0, 99);
                ServerProcess second = node("second", 100, 16383);
                Client one = first.connect();
                Client other = second.connect()) {
            other.call("CLUSTER", "MEET", "127.0.0.1", first.port(), busPort(one));
            for (Client client : List.of(one, other)) {
                Await.until(
                        "the cluster is up", () -> client.run("CLUSTER INFO").contains("cluster_state:ok"));
            }
            String benchmark = "benchmark -q -r 301 -d 16 -p " + first.port();
            succeed(benchmark + " --cluster -t set --fill");
            assertThat(List.of(one.run("DBSIZE"), other.run("DBSIZE"))).containsExactly(":151", ":150");
            succeed("warm " + benchmark + " --cluster -n 1000 --verify --threads 2");
        }
    }

    @Test
    void aFaultOfTheServerEndsTheRun() throws Exception {
        redis.run("SET mylist text");
        assertThat(fail("benchmark -t lpush")).matches("LPUSH: Error from [\\d.:]+: WRONGTYPE .*\n");
        assertThat(fail("benchmark --timeout 0.1 -c 1 BLPOP nothing 0")).contains("No answer from", "for 0.1 s");
        Process idle = start("benchmark -I -c 5");
        awaitOutput("Holding 5 idle connections");
        cutOtherClients();
        assertThat(idle.waitFor()).isOne();
        assertThat(output()).contains("Lost the connection to");
    }

    @Test
    void ctrlCPrintsTheFiguresSoFar() throws Exception {
        Process looping = start("benchmark -l -n 1000000000 -q INCR n");
        Await.until("it runs", () -> redis.run("EXISTS n").equals(":1"));
        sh("kill -INT " + looping.pid());
        assertThat(looping.waitFor()).isEqualTo(130);
        assertThat(output()).matches("INCR n: .* requests per second, .*\n");
    }

    @Test
    void badOptionsAreRefusedBeforeAnythingIsSent() {
        redis.run("CONFIG RESETSTAT");
        for (String refusal : List.of(
                "-t set,gte => unknown test 'gte'",
                "-c 0 => -c must be a whole number from 1",
                "-n 5 --duration 1 => -n and --duration cannot be used together",
                "--fill => --fill needs -r",
                "-r 1000000000001 => -r must be at most",
                "-P 10000 -d 1000000 => larger than 1 GB",
                "SUBSCRIBE news => does not get one reply for each request")) {
            String[] parts = refusal.split(" => ", 2);
            assertThat(fail("benchmark " + parts[0])).contains(parts[1]);
        }
        assertThat(redis.info("total_connections_received")).isEqualTo("0");
    }

    /** The dry run takes most of a short run's time, so it is left to the tests that ask for it with "warm". */
    @Override
    ProcessBuilder builder(String line) {
        return super.builder(
                line.replaceFirst("^benchmark ", "benchmark --cold ").replaceFirst("^warm ", ""));
    }

    private ServerProcess node(String name, int firstSlot, int lastSlot) throws IOException {
        ServerProcess node = ServerProcess.redis(
                Files.createDirectory(folder.resolve(name)),
                "--cluster-enabled",
                "yes",
                "--cluster-port",
                "" + ServerProcess.freePort());
        try (Client client = node.connect()) {
            client.call("CLUSTER", "ADDSLOTSRANGE", firstSlot, lastSlot);
        }
        return node;
    }

    private static String busPort(Client node) {
        return node.call("CONFIG", "GET", "cluster-port").texts().get(1);
    }

    private String succeed(String line) {
        Outcome outcome = sh(line);
        assertThat(outcome).as(line).isEqualTo(new Outcome(0, outcome.out(), ""));
        return outcome.out();
    }

    private String fail(String line) {
        Outcome outcome = sh(line);
        assertThat(outcome).as(line).isEqualTo(new Outcome(1, "", outcome.err()));
        assertThat(outcome.err()).hasLineCount(1);
        return outcome.err();
    }

    /** As {@code get:calls=3}, without the commands that only look at the server. */
    private static List<String> calls(Client client) {
        return client.call("INFO", "commandstats")
                .text()
                .lines()
                .filter(line -> line.matches("cmdstat_(?!config|info|dbsize).*"))
                .map(line -> line.substring("cmdstat_".length(), line.indexOf(',')))
                .toList();
    }

    /** With no figures, but with the number of their decimal places. */
    private static String shape(String csv) {
        return csv.replaceAll("\"(\\d+\\.|inf)", "\"0.").replaceAll("\\d", "0").replace("\"0.\"", "\"0.00\"");
    }
}
