package dev.kermes.shell.cluster;

import dev.kermes.shell.client.Target;
import java.util.BitSet;

/** A server that holds a part of the data, with the slots that it says it has, is taking and is giving away. */
public record PrimaryNode(Target target, BitSet slots, BitSet importing, BitSet migrating) {
    /** A server that is looked at by itself. */
    public static PrimaryNode alone(Target target) {
        return new PrimaryNode(target, ManagedCluster.allSlots(), new BitSet(), new BitSet());
    }

    /** Whether clients can reach its keys in a slot. */
    public boolean serves(int slot) {
        return slots.get(slot) || importing.get(slot);
    }

    boolean isIdle() {
        return slots.isEmpty() && importing.isEmpty();
    }

    @Override
    public String toString() {
        return target.endpoint().toString();
    }
}
