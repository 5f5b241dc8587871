package dev.kermes.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.config.ConfigReader;
import dev.kermes.testkit.Client;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files that the build of commit 73d2285 wrote open whole. They are never written again: a later version adds its own. */
class StoredFilesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"version-9.rdb, 9, 17", "version-10.rdb, 10, 18", "version-12.rdb, 12, 19", "bloom.rdb, 12, 20"})
    void snapshots(String name, int version, int keys) throws IOException {
        assertThat(stored(name)).startsWith("REDIS%04d".formatted(version));
        write("dump.rdb", stored(name));
        try (TestServer server = new TestServer("--dir", folder.toString())) {
            server.check("DBSIZE -> :" + keys);
            checkVersion9(server);
            if (version >= 10) {
                checkVersion10(server);
            }
            if (version >= 12) {
                checkVersion12(server);
            }
            if (name.startsWith("bloom")) {
                checkBloomFilter(server);
            }
        }
    }

    @Test
    void aReplicasAof() throws IOException {
        Files.createDirectory(folder.resolve("appendonlydir"));
        String prefix = "appendonlydir/appendonly.aof.";
        for (String name : List.of("manifest", "offset", "1.base.rdb", "2.incr.aof")) {
            write(prefix + name, stored(prefix + name));
        }
        assertThat(stored(prefix + "2.incr.aof")).contains("\r\n#CP:", "#TS:", "MULTI");
        // The offset counts only for parts with the times that it names, and git keeps no times.
        Properties offset = new Properties();
        offset.load(new StringReader(stored(prefix + "offset")));
        for (String part : offset.getProperty("parts").split(";", 2)) {
            String[] words = part.split("[ ;]", -1);
            Files.setLastModifiedTime(
                    folder.resolve("appendonlydir/" + words[0]), FileTime.from(Instant.parse(words[2])));
        }

        try (TestServer server = new TestServer("--dir", folder.toString(), "--appendonly", "yes")) {
            assertThat(server.client().info("master_repl_offset")).isEqualTo("1075");
            checkVersion9(server);
            checkVersion10(server);
            checkVersion12(server);
            checkBloomFilter(server);
            server.check("""
                    DBSIZE -> :29
                    GET logged:count -> "6"
                    PEXPIRETIME logged:timed -> :4102444800000
                    LRANGE logged:list 0 -1 -> ["a", "b"]
                    LRANGE logged:copy 0 -1 -> ["a", "2", "c"]
                    SMEMBERS logged:set -> ["x"]
                    ZSCORE logged:zset z -> "2"
                    HPEXPIRETIME logged:hash FIELDS 1 f -> [:4102444800000]
                    XPENDING logged:stream group -> [:1, "5-1", "5-1", [["bob", "1"]]]
                    BF.EXISTS logged:bloom a -> :1
                    SELECT 5
                    GET logged:other -> "1\"""");
            assertThat(server.run("INFO replication")).contains("d5f903794ed36d0376521a11344c4274255b78ae");
            assertThat(server.log()).doesNotContain("was edited", "had no effect", "Unexpected end");
        }
    }

    @Test
    void anAclFile() throws IOException {
        Path file = write("users.acl", stored("users.acl"));
        try (TestServer server = new TestServer("--aclfile", file.toString())) {
            assertThat(server.client().call("ACL", "LIST").texts())
                    .isEqualTo(stored("users.acl").lines().toList());
            server.check("AUTH alice secret\nSET cache:a 1\nGET shared:a -> nil\nDEL tmp:a -> :0");
            assertThat(server.run("SET shared:a 1")).startsWith("-NOPERM");
        }
    }

    @Test
    void aNodesFile() throws IOException {
        try (ServerSocket peers = silentPeer()) {
            write("nodes.conf", stored("nodes.conf").replaceAll("@2202[23] ", "@" + peers.getLocalPort() + " "));
            try (TestServer node = new TestServer("--dir", folder.toString(), "--cluster-enabled", "yes")) {
                String myself = "489e3cb2f31d9f827e797c3967814c9df6e4180c";
                String other = "2871e3e027b0b5f3bf20fa6258f5d9986d7b9d7b";
                assertThat(node.client().call("CLUSTER", "NODES").text())
                        .hasLineCount(3)
                        .containsPattern(myself + " .* myself,master .* 1 connected 0-8000 9000 \\[77->-" + other)
                        .containsPattern(other + " 127.0.0.1:22012@.* master .* 2 \\w+ 8001-8999 9001-16383")
                        .containsPattern("2980666e5200ba42798353f7768c0907b19427f3 127.0.0.1:22013@.* slave " + myself);
                assertThat(node.run("CLUSTER INFO")).contains("cluster_current_epoch:3");
                node.check("CLUSTER MYSHARDID -> \"956148ef3516f8a931e0aafb00ebfbb536660b49\"");
            }
        }
    }

    @Test
    void aSentinelsFile() throws IOException {
        try (ServerSocket primary = silentPeer();
                ServerSocket replica = silentPeer();
                ServerSocket peer = silentPeer()) {
            String text = stored("sentinel.conf")
                    .replace(" 22001 ", " " + primary.getLocalPort() + " ")
                    .replace(" 22002\n", " " + replica.getLocalPort() + "\n")
                    .replace(" 22004 ", " " + peer.getLocalPort() + " ");
            Path file = write("sentinel.conf", text);
            List<String> options = List.of(file.toString(), "--sentinel", "--port", "0", "--dir", folder.toString());
            try (TestServer sentinel = new TestServer(ConfigReader.read(options), 1 << 26)) {
                sentinel.check("SENTINEL MYID -> \"0b9749bc1cff894cc9bdd12cdd08c25eb379646d\"");
                assertThat(sentinel.client()
                                .call("SENTINEL", "MASTER", "orders")
                                .texts())
                        .containsSequence("port", "" + primary.getLocalPort())
                        .containsSequence("quorum", "2")
                        .containsSequence("down-after-milliseconds", "4000")
                        .containsSequence("parallel-syncs", "3");
                assertThat(sentinel.run("SENTINEL REPLICAS orders")).contains("127.0.0.1:" + replica.getLocalPort());
                assertThat(sentinel.run("SENTINEL SENTINELS orders"))
                        .contains("c87a7d1f27d9dabb5c34ab589b3e239c466690c5");
            }
        }
    }

    private static void checkVersion9(TestServer server) {
        server.check("""
                MGET text number timed -> ["hello", "-12345", "soon"]
                PEXPIRETIME timed -> :4102444800000
                PEXPIRETIME text -> :-1
                BITPOS bits 1 -> :100
                PFCOUNT hll -> :3
                GEOSEARCH geo FROMLONLAT 13.5 52.5 BYRADIUS 1 m -> ["berlin"]
                LRANGE list 0 -1 -> ["a", "2", "c"]
                HGETALL hash -> ["f", "v", "n", "7"]
                SMEMBERS integers -> ["1", "2", "300000"]
                SORT_RO set ALPHA -> ["x", "y"]
                ZRANGE zset 0 -1 WITHSCORES -> ["b", "-inf", "a", "1.5"]
                SELECT 5
                GET other -> "five"
                SELECT 0""");
        Client client = server.client();
        assertThat(client.call("GET", "binary").text()).isEqualTo("a\0\377\r\n");
        assertThat(client.call("GET", "long").text()).isEqualTo("ab".repeat(200));
        assertThat(client.call("LRANGE", "long-list", 0, -1).texts()).isEqualTo(numbered("element-", 1200));
        assertThat(client.call("HGETALL", "large-hash").texts())
                .containsExactlyInAnyOrderElementsOf(numbered("", 1200));
        assertThat(client.call("SMEMBERS", "large-set").texts())
                .containsExactlyInAnyOrderElementsOf(numbered("m", 600));
        assertThat(client.call("ZRANGE", "large-zset", 0, -1, "WITHSCORES").texts())
                .isEqualTo(IntStream.range(0, 600)
                        .mapToObj(i -> "" + (i % 2 == 0 ? i + 2 : i))
                        .toList());
    }

    private static void checkVersion10(TestServer server) {
        server.check("""
                XRANGE stream - + -> [["1-1", ["f", "a"]], ["3-1", ["g", "c"]]]
                XPENDING stream group -> [:1, "1-1", "1-1", [["alice", "1"]]]
                FCALL seven 0 -> :7""");
        assertThat(server.run("XINFO STREAM stream"))
                .contains("\"max-deleted-entry-id\", \"2-1\"", "\"entries-added\", :3");
    }

    private static void checkVersion12(TestServer server) {
        server.check("""
                HMGET sessions kept timed -> ["1", "2"]
                HPEXPIRETIME sessions FIELDS 2 kept timed -> [:-1, :4102444800000]""");
    }

    private static void checkBloomFilter(TestServer server) {
        server.check("""
                BF.MEXISTS bloom a b c d e f g h i j absent -> [:1, :1, :1, :1, :1, :1, :1, :1, :1, :1, :0]
                BF.CARD bloom -> :10
                BF.INFO bloom FILTERS -> [:2]""");
    }

    private static List<String> numbered(String prefix, int count) {
        return IntStream.rangeClosed(1, count).mapToObj(i -> prefix + i).toList();
    }

    /** Stands in for a server that the file names. */
    private static ServerSocket silentPeer() throws IOException {
        return new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    }

    private static String stored(String name) throws IOException {
        try (InputStream in = StoredFilesTest.class.getResourceAsStream("stored/73d2285/" + name)) {
            return new String(Objects.requireNonNull(in, name).readAllBytes(), ISO_8859_1);
        }
    }

    private Path write(String name, String content) throws IOException {
        return Files.writeString(folder.resolve(name), content, ISO_8859_1);
    }
}
