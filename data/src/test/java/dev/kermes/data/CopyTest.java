package dev.kermes.data;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Copies between real Redis servers and files, judged by what Redis says of its data. */
class CopyTest {
    @TempDir
    Path folder;

    private ServerProcess source;
    private ServerProcess target;
    private Client from;
    private Client to;

    @BeforeEach
    void start() throws IOException {
        source = Run.redis(folder);
        target = Run.redis(folder);
        from = source.connect();
        to = target.connect();
    }

    @AfterEach
    void stop() {
        from.close();
        to.close();
        source.close();
        target.close();
    }

    @Test
    void randomDataSurvivesEveryKindOfPlace() {
        RandomData.fill(from, 1, 3);
        List<String> expected = RandomData.describe(from);
        String all = "Keys: 240 read, 240 written, 0 expired, 0 failed.\n";
        Path original = folder.resolve("original.rdb");
        assertThat(Run.succeed("copy", source, original)).isEqualTo(all);
        List<String> names = List.of("rdb.gz", "jsonl.zst", "csv", "resp", "aof", "d/");
        for (int i = 0; i < names.size(); i++) {
            String first = folder + "/first." + names.get(i);
            String second = folder + "/second." + names.get((i + 1) % names.size());
            assertThat(Run.succeed("copy", source, first, i % 2 == 0 ? "--scan" : "--replace"))
                    .isEqualTo(all);
            assertThat(Run.succeed("copy", first, second)).isEqualTo(all);
            assertThat(Run.succeed("diff", original, second)).startsWith("Keys: 240 the same, 0 only");
            to.run("FLUSHALL");
            to.run("FUNCTION FLUSH");
            assertThat(Run.succeed("copy", second, target)).isEqualTo(all);
            assertThat(RandomData.describe(to)).as(first).isEqualTo(expected);
        }
        Outcome piped = new Run(Run.succeed("copy", original, "-"), null, Map.of(), "diff", "-", target).outcome();
        assertThat(piped.status()).as(piped.toString()).isZero();
    }

    @Test
    void serversThatForbidAFullCopyAndRestoreStillWork() {
        RandomData.fill(from, 2, 3);
        from.run("ACL SETUSER default -sync -psync -info");
        to.run("ACL SETUSER default -restore -info");
        Outcome copy = Run.data("copy", source, target);
        assertThat(copy.status()).as(copy.err()).isZero();
        assertThat(copy.err()).contains("so it is read with SCAN", "refuses RESTORE");
        assertThat(RandomData.describe(to)).isEqualTo(RandomData.describe(from));
    }

    @Test
    void anAofWithCommandsIsReplayedAndLeftAlone() throws IOException {
        from.run("SET base 1");
        from.run("CONFIG SET appendonly yes");
        Await.until(
                "the AOF is written", () -> from.info("aof_rewrite_in_progress").equals("0"));
        RandomData.fill(from, 3, 3);
        Path aof = Path.of(from.call("CONFIG", "GET", "dir").texts().get(1), "appendonlydir");
        Path log = aof.resolve("appendonly.aof.1.incr.aof");
        byte[] before = Files.readAllBytes(log);
        assertThat(Run.succeed("copy", aof, target)).contains("241 written");
        assertThat(to.run("DEBUG DIGEST")).isEqualTo(from.run("DEBUG DIGEST"));
        assertThat(log).hasBinaryContent(before);
        Files.write(log, Arrays.copyOf(before, before.length - 5));
        assertThat(Run.data("report", aof).err()).contains("incr.aof, offset", "see kermes-check-aof");
    }

    @Test
    void anAofIsWrittenWhereALinkToAnEmptyFolderLeads() throws IOException {
        Path volume = Files.createDirectory(folder.resolve("volume"));
        Path link = Files.createSymbolicLink(folder.resolve("link"), volume);
        Run.succeed("copy", source, link);
        assertThat(link).isSymbolicLink();
        assertThat(volume.resolve("appendonly.aof.manifest")).exists();
    }

    @Test
    void largeValuesGoInPiecesAndLeaveNothingBehind() {
        from.run("SETRANGE text 6000000 end");
        from.call("EVAL", "for i = 1, 6000 do redis.call('RPUSH', 'list', i .. string.rep('x', 1000)) end", 0);
        from.run("PEXPIREAT list " + RandomData.DEADLINE_MS);
        Path lines = folder.resolve("large.jsonl");
        Run.succeed("copy", source, lines);
        Run.succeed("copy", lines, target);
        assertThat(RandomData.describe(to)).isEqualTo(RandomData.describe(from));
        assertThat(to.info("cmdstat_renamenx")).startsWith("calls=2,");
        to.run("FLUSHALL");
        to.run("CONFIG SET maxmemory 4mb");
        assertThat(Run.data("copy", lines, target).out()).contains("0 written, 0 expired, 2 failed");
        assertThat(to.run("DBSIZE")).isEqualTo(":0");
    }

    @Test
    void eachKeyThatTheTargetRefusesIsNamed() {
        from.run("MSET ok:1 a ok:2 b ok:taken c secret\033 d");
        from.run("SADD ok:set a");
        from.run("SELECT 1");
        from.run("SET ok:elsewhere a");
        to.run("MSET ok:taken old ok:set old");
        to.run("ACL SETUSER default resetkeys ~ok:* -select");
        Outcome copy = Run.data("copy", source, target, "--json");
        assertThat(copy.status()).isOne();
        assertThat(copy.out()).isEqualTo("{\"complete\":false,\"read\":6,\"written\":2,\"expired\":0,\"failed\":4}\n");
        assertThat(copy.err())
                .contains("\"ok:taken\": the target has it", "\"ok:set\": the target has it", "\"secret\\x1b\": NOPERM")
                .contains("\"ok:elsewhere\" of database 1: NOPERM");
        assertThat(to.run("MGET ok:taken ok:elsewhere")).isEqualTo("[\"old\", nil]");
        Run.succeed("copy", source, target, "--replace", "--match", "ok:*", "--type", "string", "--db", 0);
        assertThat(to.run("MGET ok:taken ok:set")).isEqualTo("[\"c\", \"old\"]");
    }

    @Test
    void aUriPicksADatabase() {
        from.run("SET zero 0");
        from.run("SELECT 2");
        from.run("SET two 2");
        assertThat(Run.data("copy", source, Run.uri(target) + "/5").err()).contains("has keys in 0 and 2");
        assertThat(to.call("INFO", "keyspace").text()).doesNotContain("db");
        Run.succeed("copy", Run.uri(source) + "/2", Run.uri(target) + "/5");
        assertThat(to.info("db5")).startsWith("keys=1,");
        assertThat(Run.succeed("diff", Run.uri(source) + "/2", Run.uri(target) + "/5"))
                .contains("1 the same");
    }

    @Test
    void evictionOnTheTargetFailsTheCopy() {
        from.run("DEBUG POPULATE 8000 key 1000");
        to.run("CONFIG SET maxmemory 4mb maxmemory-policy allkeys-random");
        Outcome copy = Run.data("copy", source, target);
        assertThat(copy.status()).isOne();
        assertThat(copy.err()).contains("the target has evicted");
    }

    @Test
    void aStoppedCopyAndAKilledTargetGiveCountsThatAddUp() {
        from.run("DEBUG POPULATE 10000");
        Run stopped = Run.start("copy", source, target, "--rate", 50);
        Await.until("a key arrives", () -> !to.run("DBSIZE").equals(":0"));
        Outcome outcome = stopped.stop();
        String keys = to.call("DBSIZE").text();
        assertThat(outcome.status()).isEqualTo(130);
        assertThat(outcome.out()).contains(keys + " read, " + keys + " written", "incomplete");
        to.run("FLUSHALL");
        Run killed = Run.start("copy", source, target, "--rate", 50);
        Await.until("a key arrives", () -> !to.run("DBSIZE").equals(":0"));
        target.kill();
        assertThat(killed.outcome().status()).isEqualTo(2);
        assertThat(killed.outcome().err()).contains("lost 127.0.0.1:" + target.port());
        assertThat(killed.outcome().out()).contains("incomplete").doesNotContain(" 0 failed");
    }

    @Test
    void aDamagedSourceTouchesNoTarget() throws IOException {
        RandomData.fill(from, 4, 1);
        for (String name : List.of("a.rdb", "a.rdb.gz", "a.rdb.zst", "a.jsonl", "a.resp")) {
            Path file = folder.resolve(name);
            Run.succeed("copy", source, file);
            byte[] bytes = Files.readAllBytes(file);
            Files.write(file, Arrays.copyOf(bytes, bytes.length - 3));
            assertThat(Run.data("copy", file, target).status()).as(name).isEqualTo(2);
            assertThat(Run.data("copy", file, folder.resolve("out.rdb")).status())
                    .isEqualTo(2);
            assertThat(Run.data("diff", file, source).status()).isEqualTo(2);
        }
        Path module = Files.writeString(folder.resolve("module.jsonl"), """
                {"key":"a","type":"list","value":["x"]}
                {"key":"b","type":"graphdata","value":[{"base64":"AAAA"}]}
                """);
        Outcome refused = Run.data("copy", module, target);
        assertThat(refused.err()).contains("in key \"b\"");
        assertThat(refused.out()).isEmpty();
        assertThat(to.run("DBSIZE")).isEqualTo(":0");
        assertThat(folder).isDirectoryNotContaining("glob:**/out*");
    }

    @Test
    void followingCarriesChangesUntilItIsStopped() {
        RandomData.fill(from, 5, 3);
        from.run("MSET a 1 b 2 c 3 d 4");
        Run copy = Run.start("copy", source, target, "--follow");
        copy.awaitMessage("Following the changes");
        from.run("INCR a");
        Await.until("the change arrives", () -> to.run("GET a").equals("\"2\""));
        Stream.of(
                        "RENAME b e",
                        "MOVE c 1",
                        "COPY a f DB 2",
                        "DEL d",
                        "SADD s 1 2",
                        "SORT s STORE t",
                        "FUNCTION DELETE greeting")
                .forEach(from::run);
        Outcome outcome = copy.stop();
        assertThat(outcome.status()).as(outcome.toString()).isZero();
        assertThat(RandomData.describe(to)).isEqualTo(RandomData.describe(from));
        assertThat(Run.data("copy", source, target, "--follow").err()).contains("the target has keys");
        Run flushed = Run.start("copy", source, target, "--follow", "--replace");
        flushed.awaitMessage("Following the changes");
        from.run("FLUSHALL");
        assertThat(flushed.outcome().status()).isEqualTo(2);
        assertThat(to.run("GET a")).isEqualTo("\"2\"");
    }

    @Test
    void diffNamesWhatDiffersAndReadsItAgain() {
        RandomData.fill(from, 6, 3);
        Stream.of("HSET user name Ann city Rome", "MSET gone 1 timed 1 typed 1 late 1")
                .forEach(from::run);
        to.run("CONFIG SET hash-max-listpack-entries 0 zset-max-listpack-entries 0 set-max-intset-entries 0");
        to.run("ACL SETUSER default -restore");
        Run.succeed("copy", source, target);
        Stream.of("HSET user city Oslo", "DEL gone typed", "SADD typed 1", "PEXPIREAT timed " + RandomData.DEADLINE_MS)
                .forEach(to::run);
        Outcome diff = Run.data("diff", source, target);
        assertThat(diff.status()).isOne();
        assertThat(diff.out()).isEqualTo("""
                Only in A: key "gone"
                Different: key "timed": expires never in A, 2100-01-01T00:00:00Z in B
                Different: key "typed": string in A, set in B
                Different: key "user": field "city" differs
                Keys: 241 the same, 1 only in A, 0 only in B, 3 different.
                """);
        assertThat(to.info("cmdstat_dump")).startsWith("calls=4,");
    }

    @Test
    void aClusterIsOnePlaceEvenWithASlotHalfMoved() throws IOException {
        RandomData.fill(from, 7, 1);
        try (ServerProcess first = Run.redis(folder, "--cluster-enabled", "yes");
                ServerProcess second = Run.redis(folder, "--cluster-enabled", "yes");
                Client a = first.connect();
                Client b = second.connect()) {
            a.run("CLUSTER ADDSLOTSRANGE 0 8000");
            b.run("CLUSTER ADDSLOTSRANGE 8001 16383");
            a.run("CLUSTER MEET 127.0.0.1 " + second.port());
            Await.until(
                    "the cluster is up",
                    () -> Stream.of(a, b)
                            .allMatch(node -> node.run("CLUSTER INFO").contains("state:ok")));
            from.run("SET bar asked");
            b.run("CLUSTER SETSLOT 5061 IMPORTING " + a.call("CLUSTER", "MYID").text());
            a.run("CLUSTER SETSLOT 5061 MIGRATING " + b.call("CLUSTER", "MYID").text());
            assertThat(Run.succeed("copy", source, first)).contains("241 written");
            assertThat(b.run("CLUSTER COUNTKEYSINSLOT 5061")).isEqualTo(":1");
            assertThat(Run.succeed("diff", source, second, "--scan")).contains("241 the same");
            Run.succeed("copy", second, target);
            assertThat(RandomData.describe(to)).isEqualTo(RandomData.describe(from));
        }
    }

    @Test
    void noMessageShowsAPassword() {
        from.run("CONFIG SET requirepass s3cret");
        assertThat(Run.data("report", source).err()).contains("set KERMES_SOURCE_AUTH");
        Map<String, String> environment = Map.of("KERMES_SOURCE_AUTH", "s3cret");
        assertThat(new Run("", null, environment, "diff", source, target)
                        .outcome()
                        .status())
                .isZero();
        String place = "127.0.0.1:" + source.port();
        for (String start :
                List.of("redis://:s3cret@", "redis://me:s3cret@", "redis:/me:s3cret@", "http://me:s3cret@")) {
            assertThat(Run.data("report", start + place, "--json").toString()).doesNotContain("s3cret");
            assertThat(Run.data("report", "--db", start + place).toString()).doesNotContain("s3cret");
        }
    }
}
