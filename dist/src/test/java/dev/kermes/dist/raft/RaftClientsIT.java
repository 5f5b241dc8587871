package dev.kermes.dist.raft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisSentinelClient;

/** Unchanged clients, with their default settings for Sentinel. {@code -Ddeaths=10} is for measuring how long they wait. */
class RaftClientsIT {
    private static final Executor THREADS = task -> new Thread(task).start();

    @TempDir
    Path folder;

    @Test
    void rideOutTheLeadersDeath() throws IOException {
        // Unless it measures, a longer timeout keeps a busy machine from causing further elections.
        String[] options =
                Integer.getInteger("deaths") == null ? new String[] {"--raft-election-timeout", "1000"} : new String[0];
        try (Group group = new Group(folder, Group.launcher(""), options)) {
            group.startAll();
            List<Integer> ports = group.servers();
            RedissonClient redisson = redisson(ports);
            RedissonClient rival = redisson(ports);
            try (RedisSentinelClient jedis = jedis(ports);
                    RedisClient lettuceClient = lettuce(ports);
                    var lettuce = lettuceClient.connect()) {
                RLock held = redisson.getLock("held");
                Map<String, Runnable> writers = new TreeMap<>(Map.of(
                        "Jedis", () -> jedis.incr("Jedis"),
                        "Lettuce", () -> lettuce.sync().incr("Lettuce"),
                        "Redisson",
                                () -> assertThat(redisson.getLock("lock:" + UUID.randomUUID())
                                                .tryLock())
                                        .isTrue()));
                assertThat(held.tryLock()).isTrue();
                for (int i = 0; i < Integer.getInteger("deaths", 1); i++) {
                    writers.values().forEach(RaftClientsIT::awaitSuccess);
                    int leader = group.awaitWhole();
                    long startNs = System.nanoTime();
                    group.kill(leader);
                    List<CompletableFuture<String>> waits = new ArrayList<>();
                    writers.forEach((name, writer) -> waits.add(
                            CompletableFuture.supplyAsync(() -> name + " " + measure(writer, startNs), THREADS)));
                    System.out.println("Writes resumed: "
                            + waits.stream().map(CompletableFuture::join).toList());
                    awaitSuccess(
                            () -> assertThat(rival.getLock("held").tryLock()).isFalse());
                    if (i + 1 < Integer.getInteger("deaths", 1)) {
                        group.startAll();
                    }
                }
                held.unlock();
                assertThat(rival.getLock("held").tryLock()).isTrue();
            } finally {
                redisson.shutdown(0, 1, TimeUnit.SECONDS);
                rival.shutdown(0, 1, TimeUnit.SECONDS);
            }
        }
    }

    /** As in a busy application, a new call begins every 100 ms. The first may still be in its client's own backoff. */
    private static String measure(Runnable writer, long startNs) {
        List<CompletableFuture<Long>> calls = new ArrayList<>();
        while (calls.stream().noneMatch(CompletableFuture::isDone)) {
            calls.add(CompletableFuture.supplyAsync(() -> awaitSuccess(writer) - startNs, THREADS));
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
        }
        long soonestNs = calls.stream().mapToLong(CompletableFuture::join).min().orElseThrow();
        return "after " + soonestNs / 1_000_000 + " ms (the first call after "
                + calls.get(0).join() / 1_000_000 + ")";
    }

    /** Returns the time at which it first ran without an exception. */
    private static long awaitSuccess(Runnable action) {
        Await.until("a client is served", () -> {
            try {
                action.run();
                return true;
            } catch (RuntimeException notYet) {
                return false;
            }
        });
        return System.nanoTime();
    }

    private static RedisSentinelClient jedis(List<Integer> ports) {
        return RedisSentinelClient.builder()
                .masterName("mymaster")
                .sentinels(ports.stream()
                        .map(port -> new HostAndPort("127.0.0.1", port))
                        .collect(Collectors.toSet()))
                .build();
    }

    private static RedisClient lettuce(List<Integer> ports) {
        String members = ports.stream().map(Group::address).collect(Collectors.joining(","));
        return RedisClient.create(RedisURI.create("redis-sentinel://" + members + "?sentinelMasterId=mymaster"));
    }

    private static RedissonClient redisson(List<Integer> ports) {
        Config config = new Config().setNettyThreads(2);
        config.useSentinelServers()
                .setMasterName("mymaster")
                .addSentinelAddress(ports.stream()
                        .map(port -> "redis://" + Group.address(port))
                        .toArray(String[]::new));
        return Redisson.create(config);
    }
}
