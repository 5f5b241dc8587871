package dev.kermes.dist.raft;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** What the fault test does to a group. Each fault lasts until clients have been served despite it, and is then mended. */
final class Faults {
    enum Kind {
        ONE_WAY_PARTITION,
        KILL,
        PAUSE,
        CLOCK_JUMP,
        REPLACEMENT,
        LOST_DISK,
        KILL_OF_ALL,
        PARTITION,
        PARTIAL_PARTITION,
        ONE_WAY_FIREWALL,
        HANDOVER,
        GROWTH_WITH_KILL
    }

    private static final long HOUR_MS = 3_600_000;

    private final Group group;
    private final Network network;
    private final Workload workload;
    private final Random random;

    Faults(Group group, Workload workload, long seed) {
        this.group = group;
        this.workload = workload;
        network = group.network();
        random = new Random(seed);
    }

    /**
     * The fault that any deployment can be given. The old leader is asked to write once it is cut off, and to read once
     * its successor has written. If it does either, the history cannot be linearizable, whatever the timing.
     */
    static void cutOffTheLeader(Deployment deployment, Workload workload, String name) {
        int[] leaders = {0, 0};
        Await.until("a leader writes", () -> {
            leaders[0] = deployment.leader();
            return leaders[0] != 0 && workload.writeTo(leaders[0], name + "-before");
        });
        workload.readFrom(leaders[0], "REGISTER:" + name);
        deployment.network().isolate(leaders[0]);
        workload.writeTo(leaders[0], name);
        Await.until("another leader reads and writes", () -> {
            leaders[1] = deployment.leader();
            return leaders[1] != 0
                    && leaders[1] != leaders[0]
                    && workload.readFrom(leaders[1], "REGISTER:" + name)
                    && workload.writeTo(leaders[1], name);
        });
        workload.readFrom(leaders[0], "REGISTER:" + name);
        deployment.network().heal();
    }

    /** It strikes the leader, or if not {@code atLeader} any member. */
    void cause(Kind kind, boolean atLeader, String name) {
        int leader = group.awaitWhole();
        int victim = atLeader ? leader : pick(group.servers());
        boolean outward = random.nextBoolean();
        switch (kind) {
            case PARTITION -> {
                if (victim == leader) {
                    cutOffTheLeader(group, workload, name);
                } else {
                    network.isolate(victim);
                }
            }
            case ONE_WAY_PARTITION -> network.block(flow -> (outward ? flow.from() : flow.to()) == victim);
            case ONE_WAY_FIREWALL -> network.block(flow -> (outward ? flow.dialler() : flow.listener()) == victim);
            case PARTIAL_PARTITION -> {
                Set<Integer> pair = Set.of(victim, pick(group.othersThan(victim)));
                network.block(flow -> pair.contains(flow.dialler()) && pair.contains(flow.listener()));
            }
            case KILL, LOST_DISK -> {
                group.kill(victim);
                if (kind == Kind.LOST_DISK) {
                    group.wipe(victim);
                }
            }
            case KILL_OF_ALL -> {
                group.servers().forEach(member -> group.signal(member, "STOP"));
                group.servers().forEach(group::kill);
                group.startAll();
            }
            case PAUSE -> pause(victim, name);
            case CLOCK_JUMP -> {
                // The next leader's clock then differs from the last one's, in either direction.
                group.servers().forEach(member -> group.shiftClock(member, random.nextLong(-HOUR_MS, HOUR_MS)));
                workload.awaitProgress();
                group.run(leader, "RAFT TRANSFER");
            }
            case HANDOVER -> group.run(leader, "RAFT TRANSFER " + Group.address(pick(group.othersThan(leader))));
            case REPLACEMENT -> change(victim, addServer());
            case GROWTH_WITH_KILL -> growWithKill(leader, victim);
        }
        workload.awaitProgress();
        network.heal();
        group.startAll();
    }

    /** The others move on meanwhile, and the first thing that it sees afterwards is a read. */
    private void pause(int victim, String name) {
        String key = "REGISTER:" + name;
        workload.readFrom(victim, key);
        group.signal(victim, "STOP");
        Await.until("another member writes", () -> {
            int leader = group.leader();
            return leader != 0 && leader != victim && workload.writeTo(leader, name);
        });
        network.isolate(victim);
        group.signal(victim, "CONT");
        workload.readFrom(victim, key);
    }

    private void growWithKill(int leader, int victim) {
        int added = addServer();
        Await.until("it has joined", () -> group.info(added, "raft_state").equals("outside"));
        try (Client client = new Client(leader)) {
            client.send("RAFT", "ADD", Group.address(added)).flush();
            LockSupport.parkNanos(random.nextLong(TimeUnit.MILLISECONDS.toNanos(100))); // At any stage of the change.
            group.kill(victim);
        }
        group.start(victim);
        change(0, added);
        group.awaitWhole();
        change(pick(group.servers()), 0);
    }

    private int addServer() {
        int added = group.reserve();
        group.start(added);
        return added;
    }

    /** Either may be 0. It asks until the change is made, since leaders may come and go. */
    private void change(int leaving, int joining) {
        String command = leaving == 0
                ? "RAFT ADD " + Group.address(joining)
                : joining == 0
                        ? "RAFT REMOVE " + Group.address(leaving)
                        : "RAFT REPLACE " + Group.address(leaving) + " " + Group.address(joining);
        Await.until(command, () -> {
            int leader = group.leader();
            if (leader == 0) {
                return false;
            }
            String reply = group.run(leader, leader == leaving ? "RAFT TRANSFER" : command);
            return leader != leaving && reply.matches("\\+OK|-ERR \\S+ is (a member already|not a member)");
        });
        if (leaving != 0) {
            workload.awaitProgress();
            group.retire(leaving);
        }
    }

    private int pick(List<Integer> members) {
        return members.get(random.nextInt(members.size()));
    }
}
