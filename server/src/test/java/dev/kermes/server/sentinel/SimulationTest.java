package dev.kermes.server.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/**
 * Random deployments under random faults. {@code -Dsentinel.seeds=N} runs more of them, and {@code -Dsentinel.seed=N}
 * starts at the one that failed.
 */
class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("sentinel.seed", 0);
    private static final int SEEDS = Integer.getInteger("sentinel.seeds", 200);
    private static final int FAULTS = 16;

    @Test
    void anEpochHasOneLeaderAndAllSettleOnOnePrimary() {
        long leaders = 0;
        long promotions = 0;
        long lostElections = 0;
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            try {
                Deployment deployment = play(seed);
                leaders += deployment.leaders.size();
                promotions += deployment.count("+promoted-slave");
                lostElections += deployment.count("-failover-abort-not-elected");
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("Seed " + seed + ": " + e.getMessage(), e);
            }
        }
        System.out.printf(
                "%d seeds: %d leaders, %d promotions, %d lost elections%n", SEEDS, leaders, promotions, lostElections);
        assertThat(List.of(promotions, lostElections)).as("the faults bite").allMatch(count -> count > SEEDS / 4);
    }

    private static Deployment play(long seed) {
        SplittableRandom random = new SplittableRandom(~seed);
        int sentinels = random.nextInt(3, 6);
        Deployment deployment =
                new Deployment(seed, random.nextInt(2, 5), sentinels, random.nextInt(1, sentinels)).discover();
        Network network = deployment.network;
        for (int i = 0; i < FAULTS; i++) {
            disturb(deployment, random);
            network.runFor(random.nextInt(6000));
        }
        heal(deployment);
        // What was under way may still cause a failover, so it takes a long calm to count as settled.
        long[] unsettledMs = {network.nowMs};
        deployment.await("all have settled for 15 s", 300_000, () -> {
            unsettledMs[0] = deployment.isSettled() ? unsettledMs[0] : network.nowMs;
            return network.nowMs - unsettledMs[0] >= 15_000;
        });
        return deployment;
    }

    private static void disturb(Deployment deployment, SplittableRandom random) {
        Network network = deployment.network;
        List<Network.Machine> all = List.copyOf(network.machines.values());
        Network.Machine any = all.get(random.nextInt(all.size()));
        SimulatedSentinel sentinel = deployment.sentinels.get(random.nextInt(deployment.sentinels.size()));
        Network.Machine primary = Objects.requireNonNull(network.machines.get(sentinel.primaryIp()));
        switch (random.nextInt(16)) {
            // With a side of 3, a machine reaches two others that do not reach each other.
            case 0, 1 -> all.forEach(machine -> machine.side = random.nextInt(1, 4));
            case 2 -> primary.side = 4;
            case 3 -> all.forEach(machine -> machine.side = -1);
            case 4, 5, 6 -> crash(primary, random, 20_000);
            case 7 -> crash(any, random, 10_000);
            case 8 -> crash(sentinel, random, 1000);
            case 9 -> network.maxDelayMs = 1 + random.nextInt(1500);
            case 10 -> any.stalledUntilMs = network.nowMs + random.nextInt(4000);
            case 11 -> sentinel.clockSkewMs += random.nextInt(-3000, 3000);
            case 12 -> sentinel.isDiskFull = !sentinel.isDiskFull;
            case 13 -> sentinel.sentinel.crashes = random.nextInt(1, 3);
            case 14 -> restartOnceItHasSaved(sentinel);
            default -> heal(deployment);
        }
    }

    private static void crash(Network.Machine machine, SplittableRandom random, int maxMs) {
        machine.crash(random.nextBoolean());
        machine.network.after(random.nextInt(maxMs), () -> revive(machine));
    }

    /** It is back in time to be asked again in the epoch that it was voting in. */
    private static void restartOnceItHasSaved(SimulatedSentinel sentinel) {
        sentinel.diesInNextSave = true;
        for (int ms = 0; ms < 20_000; ms += 200) {
            sentinel.network.after(ms, () -> revive(sentinel));
        }
    }

    private static void heal(Deployment deployment) {
        deployment.network.maxDelayMs = 3;
        for (Network.Machine machine : deployment.network.machines.values()) {
            machine.side = -1;
            revive(machine);
        }
        for (SimulatedSentinel sentinel : deployment.sentinels) {
            sentinel.isDiskFull = false;
            sentinel.diesInNextSave = false;
            sentinel.sentinel.crashes = 0;
        }
    }

    private static void revive(Network.Machine machine) {
        if (!machine.isUp) {
            machine.start();
        }
    }
}
