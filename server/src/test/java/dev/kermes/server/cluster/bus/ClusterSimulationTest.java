package dev.kermes.server.cluster.bus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.HashSlot;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.Test;

/**
 * Random clusters under random faults. All the while, {@link SimulatedNode} checks that an epoch has one winner, and
 * that no vote or epoch is sent unsaved. {@code -Dcluster.scale=N} runs N times the seeds, {@code -Dcluster.seed=N}
 * starts at the one that failed, and {@code -Dcluster.trace=true} prints the logs.
 */
class ClusterSimulationTest {
    private static final long FIRST_SEED = Long.getLong("cluster.seed", 0);
    private static final int SCALE = Integer.getInteger("cluster.scale", 1);

    private long elections;
    private long moves;

    @Test
    void everySlotEndsWithOneOwner() {
        int seeds = forSeeds(30, seed -> {
            SplittableRandom random = new SplittableRandom(~seed);
            int primaries = random.nextInt(3, 6);
            play(new Deployment(seed, primaries, random.nextInt(2, 2 * primaries + 1), 2000), 20);
        });
        assertThat(List.of(elections, moves)).as("the faults bite").allMatch(count -> count > seeds);
    }

    @Test
    void soItDoesAmongAHundredNodes() {
        forSeeds(1, seed -> play(new Deployment(seed, 40, 60, 10_000), 30));
    }

    @Test
    void slotsThatMoveAtOnceOverSlowLinksKeepTheirKeysAndOneWriter() {
        int seeds = forSeeds(10, seed -> {
            Deployment deployment = new Deployment(seed, 4, 2, 5000);
            deployment.nodes.forEach(node -> node.keys.or(node.myself().slots));
            deployment.fabric.maxDelayMs = 1 + deployment.fabric.random.nextInt(800);
            Resharder resharder = new Resharder(deployment);
            for (int i = 0; i < 200; i++) {
                resharder.moveAny(40);
                deployment.runFor(deployment.fabric.random.nextInt(60));
                assertOneWriterAtMost(deployment);
            }
            deployment.settle();
            moves += resharder.moved;
            for (SimulatedNode node : deployment.nodes) {
                node.keys.xor(node.myself().head().slots);
                assertThat(node.keys.stream().boxed())
                        .as("slots without their keys, or keys astray")
                        .isEmpty();
            }
        });
        assertThat(moves).isGreaterThan(50L * seeds);
    }

    @Test
    void aPrimaryThatIsCutOffStopsBeforeItsReplicaStarts() {
        int seeds = forSeeds(10, seed -> {
            Deployment deployment = new Deployment(seed, 3, 3, 2000 + seed % 10 * 1500);
            SplittableRandom random = deployment.fabric.random;
            deployment.runFor(random.nextLong(deployment.timeoutMs));
            SimulatedNode primary = deployment.node(0);
            long outageMs = random.nextLong(deployment.timeoutMs, 3 * deployment.timeoutMs);
            switch (random.nextInt(3)) {
                case 0 -> primary.stalledUntilMs = deployment.fabric.nowMs + outageMs;
                case 1 -> primary.crash(true);
                default -> deployment.nodes.forEach(node -> node.side = node == primary ? 1 : 2);
            }
            deployment.fabric.after(outageMs, deployment::heal);
            for (long ms = 0; ms < outageMs + 10_000; ms += 20) {
                deployment.runFor(20);
                assertOneWriterAtMost(deployment);
            }
            elections += deployment.winners.size();
        });
        assertThat(elections).isGreaterThan(seeds / 3);
    }

    private int forSeeds(int usualCount, LongConsumer scenario) {
        int count = usualCount * SCALE;
        for (long seed = FIRST_SEED; seed < FIRST_SEED + count; seed++) {
            try {
                scenario.accept(seed);
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("Seed " + seed + ": " + e.getMessage(), e);
            }
        }
        System.out.printf("%d seeds: %d elections won, %d slots moved%n", count, elections, moves);
        return count;
    }

    private static void assertOneWriterAtMost(Deployment deployment) {
        for (int i = 0; i < 8; i++) {
            int slot = i * (HashSlot.COUNT / 8);
            if (deployment.nodes.stream().filter(node -> node.takesWrites(slot)).count() > 1) {
                throw new AssertionError("Slot " + slot + " is writable in two places");
            }
        }
    }

    private void play(Deployment deployment, int faults) {
        Resharder resharder = new Resharder(deployment);
        for (int i = 0; i < faults; i++) {
            disturb(deployment, deployment.fabric.random);
            resharder.moveAny(200);
            deployment.runFor(deployment.fabric.random.nextLong(4000));
        }
        deployment.heal();
        deployment.settle();
        elections += deployment.winners.size();
        moves += resharder.moved;
    }

    private static void disturb(Deployment deployment, SplittableRandom random) {
        List<SimulatedNode> all = deployment.nodes;
        SimulatedNode any = all.get(random.nextInt(all.size()));
        SimulatedNode primary = all.stream()
                .filter(node -> node.id().equals(any.myself().head().id))
                .findAny()
                .orElseThrow();
        long longMs = random.nextLong(6 * deployment.timeoutMs);
        switch (random.nextInt(14)) {
            // With a side of 3, a machine reaches two others that do not reach each other.
            case 0 -> all.forEach(node -> node.side = random.nextInt(1, 4));
            case 1 -> all.forEach(node -> node.side = node == primary ? 1 : 2);
            case 2 -> all.forEach(node -> node.side = -1);
            case 3, 4, 5 -> crash(deployment, primary, longMs);
            case 6 -> crash(deployment, any, random.nextLong(300));
            case 7 -> deployment.fabric.maxDelayMs = 1 + random.nextInt(1200);
            case 8 -> any.stalledUntilMs = deployment.fabric.nowMs + longMs / 2;
            case 9 -> any.isDiskFull = !any.isDiskFull;
            case 10, 11 -> failOver(any, List.of(ClusterAdmin.Failover.values()).get(random.nextInt(3)));
            case 12 -> {
                // The first keeps its address, so that the others can always be found again.
                if (any != all.get(0)) {
                    crash(deployment, any, longMs / 2);
                    any.moveToNewAddress();
                }
            }
            default -> deployment.heal();
        }
    }

    private static void crash(Deployment deployment, SimulatedNode node, long forMs) {
        node.crash(deployment.fabric.random.nextBoolean());
        deployment.fabric.after(forMs, node::revive);
    }

    private static void failOver(SimulatedNode node, ClusterAdmin.Failover kind) {
        try {
            if (node.isRunning()) {
                node.admin().failover(kind);
            }
        } catch (ClusterException e) {
            node.log.add(e.reply());
        }
    }
}
