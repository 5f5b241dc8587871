package dev.kermes.dist.raft;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Records what clients see under faults, and checks it. {@code -Dfaults=200 -DfirstSeed=7} runs longer, and otherwise. */
class RaftFaultsIT {
    /** So many take the kinds in turn, and strike the leader. Any further ones are random. */
    private static final int BRIEF = 5;

    private static final int FAULTS = Integer.getInteger("faults", BRIEF);
    private static final long SEED = Long.getLong("firstSeed", 1);

    @TempDir
    Path folder;

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void aGroupIsLinearizable() throws IOException {
        // With so short a log, snapshots are taken and sent all the time.
        try (Group group = new Group(
                folder,
                Group.withShiftableClock(),
                "--raft-compact-min-size",
                "16kb",
                "--enable-debug-command",
                "yes")) {
            try {
                group.startAll();
                Map<String, List<Operation>> found = violations(group, workload -> causeFaults(group, workload));
                assertThat(found)
                        .withFailMessage("%s are not linearizable: %s", found.keySet(), found)
                        .isEmpty();
                group.awaitSameData();
                assertThat(group.logs()).doesNotContain("    at ");
            } finally {
                Files.writeString(Path.of("target/raft-faults.log"), group.logs());
            }
        }
    }

    @Test
    void aPrimaryWithAReplicaAndSentinelsIsNot() throws IOException {
        try (WatchedPair pair = new WatchedPair(folder)) {
            pair.start();
            assertThat(violations(pair, workload -> {})).containsKeys("REGISTER:first", "LIST:first", "LOCK:first");
        }
    }

    private static Map<String, List<Operation>> violations(Deployment deployment, Consumer<Workload> furtherFaults) {
        try (Workload workload = new Workload(deployment, SEED)) {
            workload.awaitProgress();
            Faults.cutOffTheLeader(deployment, workload, "first");
            furtherFaults.accept(workload);
            workload.awaitProgress();
            Collection<Operation> history = workload.finish();
            long unknown =
                    history.stream().filter(operation -> !operation.isKnown()).count();
            System.out.println("Checking " + history.size() + " operations, " + unknown + " of them unanswered");
            return Linearizability.violations(history);
        }
    }

    private static void causeFaults(Group group, Workload workload) {
        Random random = new Random(SEED);
        Faults faults = new Faults(group, workload, SEED);
        Faults.Kind[] kinds = Faults.Kind.values();
        Map<Faults.Kind, Integer> counts = new TreeMap<>();
        for (int i = 0; i < FAULTS; i++) {
            Faults.Kind kind = kinds[i < BRIEF ? i : random.nextInt(kinds.length)];
            counts.merge(kind, 1, Integer::sum);
            try {
                faults.cause(kind, i < BRIEF || random.nextBoolean(), "fault" + i);
            } catch (AssertionError e) {
                throw new AssertionError("In fault " + i + ", " + kind, e);
            }
        }
        System.out.println("Faults: " + counts);
    }
}
