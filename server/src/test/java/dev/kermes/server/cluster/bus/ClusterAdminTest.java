package dev.kermes.server.cluster.bus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.server.cluster.bus.Slots.Range;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What an operator does to a calm cluster. Node 3 is the replica of node 0. */
class ClusterAdminTest {
    private final Deployment deployment = new Deployment(3, 1);
    private final SimulatedNode node = deployment.node(0);
    private final SimulatedNode other = deployment.node(1);
    private final SimulatedNode replica = deployment.node(3);
    private final ClusterAdmin admin = node.admin();

    @Test
    void refusesAsRedisDoes() {
        node.keys.set(1);
        assertRefused(() -> admin.meet("localhost", 1, 2), "Invalid node address specified: localhost:1");
        assertRefused(() -> admin.meet("::1", 60_000, 70_000), "Invalid node address specified: ::1:60000");
        assertRefused(() -> admin.forget("x"), "Unknown node x");
        assertRefused(() -> admin.forget(node.id()), "I tried hard but I can't forget myself...");
        assertRefused(() -> replica.admin().forget(node.id()), "Can't forget my master!");
        assertRefused(() -> admin.replicate(replica.id()), "I can only replicate a master, not a replica.");
        assertRefused(() -> admin.replicate(other.id()), "To set a master the node must be empty");
        assertRefused(() -> admin.addSlots(List.of(new Range(9, 9))), "Slot 9 is already busy");
        assertRefused(() -> admin.deleteSlots(List.of(new Range(1, 5), new Range(5, 6))), "Slot 5 specified multiple");
        assertRefused(admin::flushSlots, "DB must be empty to perform CLUSTER FLUSHSLOTS.");
        assertRefused(() -> admin.setMigrating(9000, other.id()), "I'm not the owner of hash slot 9000");
        assertRefused(() -> admin.setMigrating(1, replica.id()), "Target node is not a master");
        assertRefused(() -> admin.setImporting(9000, "x"), "I don't know about node x");
        assertRefused(() -> admin.setOwner(1, other.id()), "Can't assign hashslot 1 to a different node");
        assertRefused(() -> admin.setConfigEpoch(1), "The user can assign a config epoch only when");
        assertRefused(() -> admin.reset(true), "CLUSTER RESET can't be called with master nodes containing keys");
    }

    @Test
    void whatCannotBeSavedIsUndone() {
        admin.setImporting(9000, other.id());
        other.admin().bumpEpoch();
        deployment.settle();
        node.isDiskFull = true;
        replica.isDiskFull = true;
        String before = node.bus.view.describe(false) + replica.bus.view.describe(false);
        for (Runnable operation : List.<Runnable>of(
                admin::bumpEpoch,
                admin::flushSlots,
                admin::saveConfig,
                () -> admin.setOwner(9000, node.id()),
                () -> admin.setMigrating(1, other.id()),
                () -> admin.forget(other.id()),
                () -> admin.reset(true),
                () -> replica.admin().reset(false),
                () -> replica.admin().replicate(other.id()),
                () -> replica.admin().failover(ClusterAdmin.Failover.TAKEOVER))) {
            assertRefused(operation, "error saving the cluster node config: No space left on device");
            assertThat(node.bus.view.describe(false) + replica.bus.view.describe(false))
                    .isEqualTo(before);
        }
        deployment.settle();
    }

    @Test
    void aLostSlotIsNotServedAndItsKeysGoOnceThatIsSaved() {
        node.keys.set(1, 3);
        node.isDiskFull = true;
        other.admin().setImporting(1, node.id());
        other.admin().setOwner(1, other.id());
        deployment.runFor(2000);
        assertThat(node.takesWrites(1)).isFalse();
        assertThat(node.keys.stream()).containsExactly(1, 2);

        node.isDiskFull = false;
        deployment.settle();
        assertThat(node.keys.stream()).containsExactly(2);
        assertThat(replica.droppedChannels.stream()).containsExactly(1);
    }

    @Test
    void aPrimaryFollowsItsLastSlotUnlessThatWouldWipeKeys() {
        for (boolean isImporting : List.of(true, false)) {
            SimulatedNode small = deployment.add();
            deployment.meet(small);
            deployment.settle();
            Resharder resharder = new Resharder(deployment);
            resharder.move(1, node, small, 10);
            deployment.settle();
            if (isImporting) {
                small.admin().setImporting(9000, other.id());
                small.keys.set(9000);
            }
            resharder.move(1, small, node, 10);
            deployment.settle();
            assertThat(small.myself().isPrimary()).isEqualTo(isImporting);
        }
    }

    @Test
    void aRestartAccountsForEveryKey() {
        admin.deleteSlots(List.of(new Range(1, 1)));
        node.crash(false);
        node.keys.set(1);
        node.keys.set(9000);
        node.revive();
        deployment.settle();
        assertThat(node.file).contains(" 0-5460 [9000-<-" + other.id() + "]\n");
        assertThat(node.droppedKeys.isEmpty()).isTrue();
    }

    @Test
    void allForgetANodeThatOneForgets() {
        String id = replica.id();
        replica.keys.set(1);
        replica.admin().reset(false);
        assertThat(replica.keys.isEmpty()).isTrue();
        admin.forget(id);
        admin.forget(id);
        deployment.runFor(120_000);
        for (SimulatedNode each : deployment.nodes) {
            assertThat(each.bus.view.nodes).hasSize(each == replica ? 1 : 3);
            assertThat(each.bus.membership.bans).isEmpty();
        }
        deployment.meet(replica);
        deployment.settle();
    }

    @Test
    void aHandshakeWithNobodyOrAKnownNodeLeavesNoTrace() {
        for (String ip : List.of("198.18.9.9", "198.18.9.9", node.ip, other.ip)) {
            admin.meet(ip, 6379, 16_379);
        }
        assertThat(node.bus.view.nodes).hasSize(7);
        deployment.runFor(3000);
        assertThat(node.bus.view.nodes).hasSize(4);
        deployment.settle();
    }

    @Test
    void aMeetingIsNotLeftHalfDoneWhenEitherSideStalls() {
        for (boolean isCallerStalled : List.of(true, false)) {
            SimulatedNode caller = deployment.add();
            deployment.meet(caller);
            long meetings = node.bus.received(MessageType.MEET);
            while (node.bus.received(MessageType.MEET) == meetings) {
                deployment.runFor(1);
            }
            (isCallerStalled ? caller : node).stalledUntilMs = deployment.fabric.nowMs + 2200;
            deployment.settle();
            assertThat(caller.bus.view.nodes).hasSameSizeAs(node.bus.view.nodes);
        }
    }

    @Test
    void whatIsAnnouncedSpreads() {
        node.announcedIp = "198.18.7.7";
        deployment.fabric.byIp.put(node.announcedIp, node);
        node.ports = new Ports(1, 2, 3);
        node.hostname = "one.example";
        node.humanName = "one";
        deployment.runFor(500);
        assertThat(other.file).contains(" 198.18.7.7:1@3,one.example master", "tls-port=2,nodename=one");
        assertThat(replica.sourceIp).isEqualTo("198.18.7.7");
    }

    @Test
    void aShardsMessageStaysInIt() {
        node.bus.publish(UTF_8.encode("all"), UTF_8.encode(""), false);
        replica.bus.publish(UTF_8.encode("few"), UTF_8.encode("hi"), true);
        deployment.runFor(50);
        assertThat(deployment.nodes)
                .extracting(each -> String.join(";", each.delivered))
                .containsExactly("shard few hi", "all ", "all ", "all ");
        node.maxPublishBytes = 4;
        assertRefused(() -> node.bus.publish(UTF_8.encode("all"), UTF_8.encode("hi"), false), "the message is larger");
    }

    @Test
    void aLinkThatFallsTooFarBehindIsClosed() {
        node.sendBufferLimit = 100_000;
        other.stalledUntilMs = deployment.fabric.nowMs + 1000;
        for (int i = 0; i < 20; i++) {
            node.bus.publish(UTF_8.encode("all"), UTF_8.encode("x".repeat(10_000)), false);
            deployment.runFor(10);
        }
        assertThat(node.bus.linksOverLimit()).isOne();
        assertThat(replica.delivered).hasSize(20);
        deployment.settle();
    }

    private static void assertRefused(Runnable operation, String start) {
        assertThatThrownBy(operation::run).isInstanceOf(ClusterException.class).hasMessageStartingWith(start);
    }
}
