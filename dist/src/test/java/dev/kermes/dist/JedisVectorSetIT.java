package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.VAddParams;
import redis.clients.jedis.params.VSimParams;

/** Jedis's commands on vector sets, against the packaged server. */
class JedisVectorSetIT {
    private final Random random = new Random(1);

    @TempDir
    Path folder;

    @Test
    void aSetIsSearchedAndSurvivesAKill() {
        String digest;
        try (ServerProcess server = Packaged.server(folder, "--enable-debug-command", "yes");
                Client client = server.connect();
                Jedis jedis = new Jedis("127.0.0.1", server.port())) {
            assertThat(jedis.vadd("k", new float[] {1, 0}, "east", new VAddParams().setAttr("{\"warm\":true}")))
                    .isTrue();
            jedis.vadd("k", new float[] {0, 2}, "north");
            jedis.vadd("k", new float[] {1, 1}, "gone", new VAddParams().cas());
            assertThat(jedis.vadd("k", new float[] {0, 3}, "north")).isFalse();
            assertThat(jedis.vrem("k", "gone")).isTrue();
            assertThat(jedis.vsim("k", new float[] {0, 1})).containsExactly("north", "east");
            assertThat(jedis.vsimByElementWithScores("k", "north", new VSimParams().filter(".warm")))
                    .isEqualTo(Map.of("east", 0.5));
            assertThat(jedis.vemb("k", "north")).containsExactly(0.0, 3.0);
            assertThat(jedis.vembRaw("k", "north").getNorm()).isEqualTo(3);
            assertThat(jedis.vlinks("k", "north")).last().isEqualTo(List.of("east"));
            assertThat(jedis.vinfo("k").getAttributesCount()).isOne();
            digest = client.run("DEBUG DIGEST");
            server.kill();
        }
        try (ServerProcess server = Packaged.server(folder, "--enable-debug-command", "yes");
                Client client = server.connect()) {
            assertThat(client.run("DEBUG DIGEST")).isEqualTo(digest);
        }
    }

    @Test
    void theVectorApiIsUsedQuietlyAndGivesTheCosine() {
        Path classes = folder.resolve("classes");
        List<String> program =
                List.of("env", "KERMES_JAVA_OPTS=-Xlog:class+load:file=" + classes, Packaged.program("kermes-server"));
        try (ServerProcess server = new ServerProcess(program, ServerProcess.freePort(), folder, "--appendonly", "no");
                Jedis jedis = new Jedis("127.0.0.1", server.port())) {
            for (int dimensions : List.of(1, 3, 16, 17, 100, 128, 1000)) {
                float[] stored = vector(dimensions);
                float[] query = vector(dimensions);
                double similarity = (1 + dot(stored, query) / Math.sqrt(dot(stored, stored) * dot(query, query))) / 2;
                jedis.vadd("bytes", stored, "e");
                jedis.vadd("floats", stored, "e", new VAddParams().noQuant());
                assertThat(jedis.vsimWithScores("bytes", query, new VSimParams())
                                .get("e"))
                        .isCloseTo(similarity, within(3e-3));
                assertThat(jedis.vsimWithScores("floats", query, new VSimParams())
                                .get("e"))
                        .isCloseTo(similarity, within(1e-5));
                jedis.del("bytes", "floats");
            }
            assertThat(classes).content().contains("VectorKernels$Bytes", "VectorKernels$Floats");
            assertThat(server.log()).doesNotContain("incubator");
        }
    }

    private float[] vector(int dimensions) {
        float[] vector = new float[dimensions];
        IntStream.range(0, dimensions).forEach(i -> vector[i] = 0.5f + (float) random.nextGaussian());
        return vector;
    }

    private static double dot(float[] one, float[] other) {
        return IntStream.range(0, one.length)
                .mapToDouble(i -> one[i] * other[i])
                .sum();
    }
}
