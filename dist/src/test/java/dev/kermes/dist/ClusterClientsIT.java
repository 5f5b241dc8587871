package dev.kermes.dist;

import static dev.kermes.dist.NodeProcesses.KERMES;
import static dev.kermes.dist.NodeProcesses.address;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.ServerProcess;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToLongFunction;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisCluster;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Jedis, Lettuce and Redisson on a cluster that changes under them. */
class ClusterClientsIT {
    private static final int MOVED_SLOTS = 60;

    /** Keys of the first slots, which are the ones that move. */
    private static final List<String> TAGS = IntStream.iterate(0, i -> i + 1)
            .mapToObj(i -> "{" + i + "}")
            .filter(tag -> JedisClusterCRC16.getSlot(tag) < MOVED_SLOTS)
            .limit(60)
            .toList();

    /** It warns of each try to reach the killed node. */
    private final Logger lettuceLog = Logger.getLogger("io.lettuce");

    @BeforeEach
    void quieten() {
        lettuceLog.setLevel(Level.SEVERE);
    }

    @Test
    @SuppressWarnings("deprecation") // JedisCluster is what applications have.
    void theyLoseNoWriteInAReshardAndRecoverFromAFailover(@TempDir Path folder) {
        try (NodeProcesses cluster = new NodeProcesses(folder)) {
            cluster.create(KERMES, KERMES, KERMES);
            ServerProcess first = cluster.nodes.get(0);
            ServerProcess second = cluster.nodes.get(1);
            ServerProcess replica = cluster.addReplica(KERMES, first);
            ServerProcess seed = cluster.nodes.get(2);
            RedissonClient redisson = redisson(seed);
            try (JedisCluster jedis = new JedisCluster(new HostAndPort("127.0.0.1", seed.port()));
                    RedisClusterClient lettuceClient = lettuce(seed);
                    var lettuce = lettuceClient.connect()) {
                List<Writer> writers = List.of(
                        new Writer("jedis", jedis::incr),
                        new Writer("lettuce", lettuce.sync()::incr),
                        new Writer(
                                "redisson", key -> redisson.getAtomicLong(key).incrementAndGet()));
                AtomicBoolean moving = new AtomicBoolean(true);
                List<CompletableFuture<Void>> running = writers.stream()
                        .map(writer -> CompletableFuture.runAsync(
                                () -> writer.writeWhile(moving), task -> new Thread(task).start()))
                        .toList();
                try {
                    cluster.reshard(first, second, MOVED_SLOTS);
                    cluster.reshard(second, first, MOVED_SLOTS);
                } finally {
                    moving.set(false);
                }
                running.forEach(CompletableFuture::join);
                assertThat(NodeProcesses.run(first, "INFO errorstats").text()).contains("errorstat_MOVED");

                cluster.failOver(first, replica);
                for (Writer writer : writers) {
                    Await.until(writer.name + " writes again", writer::isBack);
                    writer.writeRound();
                }
            } finally {
                redisson.shutdown(0, 1, TimeUnit.SECONDS);
            }
        }
    }

    /** Counts keys up, so that each reply shows whether all earlier writes are there, and there once. */
    private static final class Writer {
        final String name;
        private final ToLongFunction<String> increment;
        private long rounds;

        Writer(String name, ToLongFunction<String> increment) {
            this.name = name;
            this.increment = increment;
        }

        void writeWhile(AtomicBoolean condition) {
            do {
                writeRound();
            } while (condition.get());
        }

        void writeRound() {
            rounds++;
            for (String tag : TAGS) {
                assertThat(increment.applyAsLong(tag + name)).as(tag + name).isEqualTo(rounds);
                // A new key in a slot that is moving has to go to the next owner.
                assertThat(increment.applyAsLong(tag + name + rounds)).isEqualTo(1);
                assertThat(increment.applyAsLong(tag + name + (rounds - 1))).isEqualTo(Math.min(rounds, 2));
            }
        }

        boolean isBack() {
            try {
                return increment.applyAsLong(TAGS.get(0) + "probe") > 0;
            } catch (RuntimeException notYet) {
                return false;
            }
        }
    }

    private static RedisClusterClient lettuce(ServerProcess seed) {
        RedisClusterClient client = RedisClusterClient.create("redis://" + address(seed) + "?timeout=5s");
        client.setOptions(ClusterClientOptions.builder()
                .topologyRefreshOptions(ClusterTopologyRefreshOptions.builder()
                        .enablePeriodicRefresh(Duration.ofSeconds(1))
                        .build())
                .build());
        return client;
    }

    private static RedissonClient redisson(ServerProcess seed) {
        Config config = new Config().setNettyThreads(2);
        config.useClusterServers()
                .setScanInterval(500)
                .setMasterConnectionMinimumIdleSize(1)
                .setSlaveConnectionMinimumIdleSize(1)
                .addNodeAddress("redis://" + address(seed));
        return Redisson.create(config);
    }
}
