package dev.kermes.server.cluster.bus;

import dev.kermes.protocol.HashSlot;
import dev.kermes.server.log.Log.Level;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;

/** Moves slots in the steps that {@code redis-cli --cluster reshard} takes, and gives up at the first error. */
final class Resharder {
    private final Deployment deployment;
    private final SplittableRandom random;
    final BitSet moving = new BitSet();
    int moved;

    Resharder(Deployment deployment) {
        this.deployment = deployment;
        random = deployment.fabric.random;
    }

    /** The slots are few, so that they move back and forth. */
    void moveAny(int maxPauseMs) {
        int slot = random.nextInt(8) * (HashSlot.COUNT / 8);
        List<SimulatedNode> primaries = deployment.nodes.stream()
                .filter(node -> node.myself().isPrimary())
                .toList();
        SimulatedNode target = primaries.get(random.nextInt(primaries.size()));
        primaries.stream()
                .filter(node -> node.takesWrites(slot) && node != target && !moving.get(slot))
                .findFirst()
                .ifPresent(source -> move(slot, source, target, maxPauseMs));
    }

    void move(int slot, SimulatedNode source, SimulatedNode target, int maxPauseMs) {
        moving.set(slot);
        source.log(Level.DEBUG, "Slot " + slot + " is to go to " + target.ip);
        List<Runnable> steps = List.of(
                () -> up(target).admin().setImporting(slot, source.id()),
                () -> up(source).admin().setMigrating(slot, target.id()),
                () -> {
                    if (up(target).bus.view.slots.importingFrom(slot) == null) {
                        throw new ClusterException("MIGRATE is turned away");
                    }
                    target.keys.set(slot, up(source).keys.get(slot));
                    source.keys.clear(slot);
                },
                () -> up(target).admin().setOwner(slot, target.id()),
                () -> up(source).admin().setOwner(slot, target.id()));
        take(slot, steps, maxPauseMs);
    }

    private void take(int slot, List<Runnable> steps, int maxPauseMs) {
        try {
            steps.get(0).run();
        } catch (ClusterException e) {
            moving.clear(slot);
            return;
        }
        if (steps.size() > 1) {
            deployment.fabric.after(
                    random.nextInt(maxPauseMs), () -> take(slot, steps.subList(1, steps.size()), maxPauseMs));
        } else {
            moving.clear(slot);
            moved++;
        }
    }

    private static SimulatedNode up(SimulatedNode node) {
        if (!node.isRunning()) {
            throw new ClusterException("it does not answer");
        }
        return node;
    }
}
