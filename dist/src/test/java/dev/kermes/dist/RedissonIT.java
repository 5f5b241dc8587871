package dev.kermes.dist;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.Redisson;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RBloomFilter;
import org.redisson.api.RBucket;
import org.redisson.api.RLock;
import org.redisson.api.RMap;
import org.redisson.api.RReadWriteLock;
import org.redisson.api.RSemaphore;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;
import org.redisson.config.Protocol;

/** Redisson's distributed objects, nearly all of which are Lua scripts, shared by two clients. */
class RedissonIT {
    private static final int WORKERS = 4;
    private static final int TURNS = 25;

    /** The watchdog renews after a third of this, so the lease outlasts any likely stall of the machine. */
    private static final long LEASE_MS = 9000;

    private Backend backend;
    private RedissonClient ann;
    private RedissonClient bob;

    @ParameterizedTest
    @EnumSource(Protocol.class)
    void sharesObjects(Protocol protocol, @TempDir Path folder) throws InterruptedException {
        try (Backend started = new Backend(folder)) {
            backend = started;
            ann = connect(protocol);
            bob = connect(protocol);
            try {
                theWatchdogExtendsALock();
                aLockGuardsACounter();
                readersShareAndAWriterDoesNot();
                aSemaphoreAdmitsTwo();
                aMapIsShared();
                aQueueDelays();
                aBloomFilterRemembers();
            } finally {
                ann.shutdown();
                bob.shutdown();
            }
            backend.assertNoErrorAndSameDataAfterACrash();
        }
    }

    private void theWatchdogExtendsALock() {
        RLock lock = ann.getLock("watched");
        assertThat(lock.tryLock()).isTrue();
        try (Client client = backend.connect()) {
            String deadline = client.run("PEXPIRETIME watched");
            Await.until(
                    "the lease is renewed",
                    () -> !client.run("PEXPIRETIME watched").equals(deadline));
        }
        assertThat(bob.getLock("watched").tryLock()).isFalse();
        assertThat(lock.tryLock()).isTrue();
        assertThat(lock.getHoldCount()).isEqualTo(2);
        lock.unlock();
        lock.unlock();
        assertThat(bob.getLock("watched").isLocked()).isFalse();
    }

    private void aLockGuardsACounter() {
        ann.getBucket("counter").set(0);
        Workers.run(WORKERS, worker -> {
            RLock lock = clientOf(worker).getLock("guard");
            RBucket<Integer> counter = clientOf(worker).getBucket("counter");
            for (int turn = 0; turn < TURNS; turn++) {
                lock.lock();
                try {
                    counter.set(counter.get() + 1);
                } finally {
                    lock.unlock();
                }
            }
        });
        assertThat(bob.getBucket("counter").get()).isEqualTo(WORKERS * TURNS);
    }

    private void readersShareAndAWriterDoesNot() {
        RReadWriteLock hers = ann.getReadWriteLock("page");
        RReadWriteLock his = bob.getReadWriteLock("page");
        assertThat(hers.readLock().tryLock()).isTrue();
        assertThat(his.readLock().tryLock()).isTrue();
        his.readLock().unlock();
        assertThat(his.writeLock().tryLock()).isFalse();
        hers.readLock().unlock();
        assertThat(his.writeLock().tryLock()).isTrue();
        assertThat(hers.readLock().tryLock()).isFalse();
        assertThat(hers.writeLock().tryLock()).isFalse();
        his.writeLock().unlock();
    }

    private void aSemaphoreAdmitsTwo() {
        assertThat(ann.getSemaphore("seats").trySetPermits(2)).isTrue();
        AtomicInteger seated = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        Workers.run(WORKERS, worker -> {
            RSemaphore seats = clientOf(worker).getSemaphore("seats");
            for (int turn = 0; turn < TURNS; turn++) {
                seats.acquireAsync().toCompletableFuture().join();
                most.accumulateAndGet(seated.incrementAndGet(), Math::max);
                clientOf(worker).getAtomicLong("visits").incrementAndGet();
                seated.decrementAndGet();
                seats.release();
            }
        });
        assertThat(most.get()).isBetween(1, 2);
        assertThat(bob.getAtomicLong("visits").get()).isEqualTo(WORKERS * TURNS);
        assertThat(bob.getSemaphore("seats").tryAcquire(2)).isTrue();
        assertThat(ann.getSemaphore("seats").tryAcquire()).isFalse();
    }

    private void aMapIsShared() {
        RMap<String, String> hers = ann.getMap("map", StringCodec.INSTANCE);
        RMap<String, String> his = bob.getMap("map", StringCodec.INSTANCE);
        IntStream.range(0, 200).forEach(i -> hers.fastPut("k" + i, "v" + i));
        assertThat(his.putIfAbsent("k1", "other")).isEqualTo("v1");
        assertThat(his.replace("k1", "v1", "één")).isTrue();
        assertThat(his.remove("k2", "other")).isFalse();
        assertThat(his.remove("k3")).isEqualTo("v3");
        assertThat(hers.getAll(Set.of("k1", "k2", "k3"))).isEqualTo(Map.of("k1", "één", "k2", "v2"));
        assertThat(Set.copyOf(hers.keySet())).hasSize(199).isEqualTo(his.readAllKeySet());
    }

    @SuppressWarnings("deprecation") // Its successor is in Redisson's paid edition.
    private void aQueueDelays() throws InterruptedException {
        var delayed = ann.getDelayedQueue(ann.<String>getBlockingQueue("mail"));
        delayed.offer("much later", 1, HOURS);
        delayed.offer("first", 50, MILLISECONDS);
        delayed.offer("second", 200, MILLISECONDS);
        RBlockingQueue<String> mail = bob.getBlockingQueue("mail");
        assertThat(List.of(mail.take(), mail.take())).containsExactly("first", "second");
        assertThat(mail.poll()).isNull();
        assertThat(delayed.readAll()).containsExactly("much later");
        delayed.destroy();
    }

    private void aBloomFilterRemembers() {
        RBloomFilter<Integer> filter = ann.getBloomFilter("seen");
        assertThat(filter.tryInit(1000, 0.01)).isTrue();
        List<Integer> added = IntStream.range(0, 1000).boxed().toList();
        filter.add(added);
        RBloomFilter<Integer> his = bob.getBloomFilter("seen");
        assertThat(his.contains(added)).isEqualTo(1000);
        assertThat(his.contains(IntStream.range(1000, 2000).boxed().toList())).isLessThan(30);
        assertThat(his.count()).isBetween(950L, 1050L);
    }

    private RedissonClient clientOf(int worker) {
        return worker % 2 == 0 ? ann : bob;
    }

    private RedissonClient connect(Protocol protocol) {
        Config config = new Config().setProtocol(protocol).setLockWatchdogTimeout(LEASE_MS);
        config.setNettyThreads(2)
                .useSingleServer()
                .setAddress("redis://127.0.0.1:" + backend.port())
                .setConnectionMinimumIdleSize(2)
                .setTimeout(60_000);
        return Redisson.create(config);
    }
}
