package dev.kermes.protocol.rdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RdbWithRedisTest {
    private static final long EXPIRY_MS = 4102444800123L;

    @TempDir
    Path folder;

    private final Random random = new Random(4);
    private final ByteQueue queue = new ByteQueue();
    private final RdbWriter writer = new RdbWriter(queue);

    @Test
    void readsWhatRedisWritesInEveryEncoding() throws IOException {
        Map<String, List<String>> expected = new TreeMap<>();
        String library = "#!lua name=lib\nredis.register_function('f', function() return 1 end)";
        try (ServerProcess redis = ServerProcess.redis(folder, "--maxmemory-policy", "allkeys-lfu");
                Client client = redis.connect()) {
            client.call("FUNCTION", "LOAD", library);
            client.run("SELECT 7");
            for (String text : texts()) {
                client.call("SET", text, text, "PXAT", EXPIRY_MS);
                client.call("RPUSH", "list", text);
                expected.put("7/" + text + "@" + EXPIRY_MS, List.of(text));
                expected.computeIfAbsent("7/list", key -> new ArrayList<>()).add(text);
            }
            for (int size : List.of(5, 600)) {
                fillCollections(client, size, expected);
            }
            for (String line : List.of("XADD s 1-1 a 1 b x", "XADD s 1-2 a 2 b y", "XADD s 9-0 c 3", "XDEL s 1-2")) {
                client.run(line);
            }
            client.run("XGROUP CREATE s g 0");
            client.run("XREADGROUP GROUP g ann COUNT 1 STREAMS s >");
            assertThat(client.run("SAVE")).isEqualTo("+OK");
            Contents dumped = new Contents();
            Slice payload = Slice.of(client.call("DUMP", "zset5").text());
            assertThat(Dump.hasValidFooter(payload)).isTrue();
            Dump.read(payload, dumped);
            assertThat(dumped.keys.get("0/")).isEqualTo(expected.get("7/zset5"));
        }
        String stream = "1-1,a=1,b=x,9-0,c=3,last 9-0 deleted 1-2 added 3,group g 1-1,consumer ann,owns 1-1";
        expected.put("7/s", List.of(stream.split(",")));
        try (FileWindow file = FileWindow.open(folder.resolve("dump.rdb"))) {
            Contents contents = Contents.of(file);
            assertThat(contents.keys.equals(expected)).isTrue();
            assertThat(contents.functions).containsExactly(library);
        }
    }

    @Test
    void redisLoadsWhatTheWriterWrites() throws IOException {
        List<String> texts = texts();
        writer.header(Rdb.PLAIN_VERSION);
        writer.aux("redis-ver", "7.4.0");
        writer.select(3);
        writer.databaseSize(3, 1);
        writer.expiry(EXPIRY_MS);
        writer.idle(70_000);
        writer.key(RdbEncoding.LIST, Slice.of("list"));
        writer.count(texts.size());
        texts.forEach(text -> writer.string(Slice.of(text)));
        writer.select(0);
        writer.frequency(9);
        writer.key(RdbEncoding.ZSET, Slice.of("binary"));
        writer.count(1);
        writer.string(Slice.of("m"));
        writer.score(-1.5);
        writer.key(RdbEncoding.ZSET_TEXT, Slice.of("text"));
        writer.count(2);
        for (double score : List.of(0.25, Double.NEGATIVE_INFINITY)) {
            writer.string(Slice.of("m" + score));
            writer.textScore(score);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        queue.drainTo(bytes);
        Crc64 crc = new Crc64();
        crc.update(Slice.of(bytes.toByteArray()));
        bytes.write(RdbWriter.trailer(crc).toBytes());
        try (FileWindow file = FileWindow.open(Files.write(folder.resolve("dump.rdb"), bytes.toByteArray()))) {
            assertThat(texts.equals(Contents.of(file).keys.get("3/list@" + EXPIRY_MS)))
                    .isTrue();
        }
        try (ServerProcess redis = ServerProcess.redis(folder, "--maxmemory-policy", "allkeys-lru");
                Client client = redis.connect()) {
            assertThat(client.run("ZSCORE binary m")).isEqualTo("\"-1.5\"");
            assertThat(client.call("ZRANGE", "text", 0, -1, "WITHSCORES").texts())
                    .containsExactly("m-Infinity", "-inf", "m0.25", "0.25");
            client.run("SELECT 3");
            assertThat(client.run("OBJECT IDLETIME list")).startsWith(":700");
            assertThat(client.run("PEXPIRETIME list")).isEqualTo(":" + EXPIRY_MS);
            assertThat(texts.equals(client.call("LRANGE", "list", 0, -1).texts()))
                    .isTrue();
            writer.encoding(RdbEncoding.STRING);
            writer.string(Slice.of("restored"));
            assertThat(client.call("RESTORE", "copy", 0, Dump.finish(queue))).hasToString("+OK");
            assertThat(client.run("GET copy")).isEqualTo("\"restored\"");
        }
    }

    private void fillCollections(Client client, int size, Map<String, List<String>> expected) {
        for (int i = 0; i < size; i++) {
            long number = random.nextLong() >> random.nextInt(50);
            double score = i == 1 ? Double.NEGATIVE_INFINITY : i % 2 == 0 ? i : random.nextGaussian();
            client.call("SADD", "ints" + size, number);
            client.call("SADD", "set" + size, "m" + i);
            client.call("HSET", "hash" + size, "f" + i, number);
            client.call("ZADD", "zset" + size, Doubles.format(score), i);
            Map.of(
                            "ints",
                            "" + number,
                            "set",
                            "m" + i,
                            "hash",
                            "f" + i + "=" + number,
                            "zset",
                            i + "=" + Doubles.format(score))
                    .forEach((name, item) -> {
                        List<String> items = expected.computeIfAbsent("7/" + name + size, key -> new ArrayList<>());
                        items.add(item);
                        items.sort(null);
                    });
        }
    }

    /** Strings on both sides of each change of encoding. */
    private List<String> texts() {
        List<String> texts = new ArrayList<>(List.of("007", "-0", "+1", "0", "" + Long.MIN_VALUE));
        for (int bits : List.of(7, 12, 15, 23, 31, 62)) {
            for (long number : List.of((1L << bits) - 1, 1L << bits, -(1L << bits), -(1L << bits) - 1)) {
                texts.add("" + number);
            }
        }
        for (int length : List.of(20, 21, 63, 64, 125, 126, 4095, 4096, 16377, 16378, 16383, 16384, 32769, 700_000)) {
            byte[] noise = new byte[length];
            random.nextBytes(noise);
            texts.add(Slice.of(noise).toString());
            texts.add("ab".repeat(length).substring(length));
            texts.add(Slice.of(noise) + "c".repeat(length));
        }
        texts.add("");
        return texts;
    }
}
