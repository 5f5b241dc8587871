package dev.kermes.server.cluster.bus;

import dev.kermes.server.cluster.bus.Message.Header;
import dev.kermes.server.log.Log.Level;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * Settles who is primary, and of which slots. Of two claims to a slot, the one with the later config epoch wins. A
 * claim that has lost is answered with an UPDATE, and primaries that share an epoch part, so all come to agree.
 */
final class Claims {
    private static final long MIN_ARRIVAL_MS = 5000;

    private final Bus bus;
    private final Map<Integer, Arrival> arrivals = new HashMap<>();

    /** A slot that has just been imported, and whose source may still claim it. */
    private record Arrival(Node source, long atMs) {}

    Claims(Bus bus) {
        this.bus = bus;
    }

    void tick() {
        long keptMs = Math.max(MIN_ARRIVAL_MS, bus.timeoutMs());
        arrivals.values().removeIf(arrival -> bus.since(arrival.atMs) > keptMs);
    }

    void onImported(int slot, Node source) {
        arrivals.put(slot, new Arrival(source, bus.nowMs));
    }

    void onHeader(Link link, Node sender, Header header) {
        View view = bus.view;
        observe(Math.max(header.currentEpoch(), header.configEpoch()));
        if (sender.isFailoverOff != Flag.NO_FAILOVER.isIn(header.flags())) {
            sender.isFailoverOff = !sender.isFailoverOff;
            bus.store.changed();
        }
        // Two links lead here from each node, so a message can be overtaken by a later one.
        if (header.configEpoch() < sender.ownEpoch
                && sender.isVoter()
                && bus.since(sender.claimedMs) < bus.timeoutMs()) {
            return;
        }
        if (header.primary().isEmpty()) {
            onClaim(sender, header.configEpoch(), header.slots());
        } else {
            onReplica(sender, header);
        }
        if (!header.slots().equals(sender.head().slots) || header.configEpoch() < sender.configEpoch()) {
            Node winner = view.slots.newerClaimant(header.slots(), header.configEpoch());
            if (winner != null && winner != sender) {
                Message.Update update = new Message.Update(winner.id, winner.ownEpoch, view.slots.claimedBy(winner));
                bus.outbox.send(link, MessageType.UPDATE, update);
            }
        }
        Node myself = view.myself;
        if (sender.isPrimary()
                && myself.isPrimary()
                && header.configEpoch() == myself.ownEpoch
                && myself.id.compareTo(sender.id) < 0
                && takeNewEpoch()) {
            bus.log(Level.VERBOSE, "configEpoch collision with node " + sender + ", now " + myself.ownEpoch);
        }
    }

    void onUpdate(Message.Update update) {
        Node node = bus.view.node(update.id());
        if (node != null && node.isPeer() && update.configEpoch() > node.ownEpoch) {
            observe(update.configEpoch());
            onClaim(node, update.configEpoch(), update.slots());
        }
    }

    private void observe(long epoch) {
        if (epoch > bus.view.currentEpoch) {
            bus.view.currentEpoch = epoch;
            bus.store.changed();
        }
    }

    private boolean takeNewEpoch() {
        return bus.store.tryCommit(() -> bus.view.myself.ownEpoch = bus.view.nextEpoch());
    }

    private void onClaim(Node claimant, long epoch, BitSet claimed) {
        Slots slots = bus.view.slots;
        if (!claimant.isPrimary()) {
            if (claimant.isReplica() && !claimed.isEmpty()) {
                claimant.promote();
            } else {
                claimant.setRole(Node.Role.PRIMARY, null);
            }
            bus.store.changed();
        }
        if (epoch > claimant.ownEpoch || (epoch < claimant.ownEpoch && !claimant.isVoter())) {
            claimant.ownEpoch = epoch;
            bus.store.changed();
        }
        claimant.claimedMs = bus.nowMs;
        slots.unclaimed.andNot(claimant.slots);
        if (!claimed.equals(claimant.slots)) {
            BitSet released = Slots.copy(claimant.slots);
            released.andNot(claimed);
            slots.unclaimed.or(released);
            BitSet wanted = Slots.copy(claimed);
            wanted.andNot(claimant.slots);
            transfer(claimant, won(claimant, epoch, wanted), claimed.cardinality());
        }
    }

    private BitSet won(Node claimant, long epoch, BitSet wanted) {
        BitSet won = new BitSet();
        boolean isDisputed = false;
        for (int slot = wanted.nextSetBit(0); slot >= 0; slot = wanted.nextSetBit(slot + 1)) {
            Node holder = bus.view.slots.claimant(slot);
            if (holder == null || holder.ownEpoch < epoch) {
                boolean isKept = holder != null && holder.isMyself && hasJustComeFrom(slot, claimant);
                won.set(slot, !isKept);
                isDisputed |= isKept;
            }
        }
        // The source had reached a later epoch than this node knew of. To yield would drop the keys that it has sent.
        if (isDisputed && takeNewEpoch()) {
            bus.log(Level.NOTICE, "configEpoch set to " + bus.view.myself.ownEpoch + " to keep an imported slot");
            bus.outbox.announce(any -> true);
        }
        return won;
    }

    private boolean hasJustComeFrom(int slot, Node claimant) {
        Arrival arrival = arrivals.get(slot);
        return arrival != null
                && bus.view.slots.migratingTo(slot) == null
                && arrival.source.shardId().equals(claimant.shardId());
    }

    private void transfer(Node claimant, BitSet won, int claimedCount) {
        if (won.isEmpty()) {
            return;
        }
        View view = bus.view;
        Node head = view.myself.head();
        BitSet lost = Slots.copy(won);
        lost.and(head.slots);
        view.welcome(claimant);
        view.slots.assign(won, claimant);
        bus.store.changed();
        if (lost.isEmpty()) {
            return;
        }
        if (head.isMyself) {
            lost.stream().forEach(view.slots::close);
            bus.duties.onLost(lost);
        }
        boolean isFailover = claimant.shardId().equals(head.shardId());
        boolean mayLeave = bus.settings.allowsReplicaMigration() || lost.cardinality() == claimedCount;
        if (head.slotCount == 0 && (isFailover || (mayLeave && !holdsImportedKeys()))) {
            follow(claimant);
        }
    }

    /** A sync with a new primary would wipe them. */
    private boolean holdsImportedKeys() {
        Slots slots = bus.view.slots;
        return slots.open.stream().anyMatch(slot -> slots.importingFrom(slot) != null && bus.world.hasKeys(slot));
    }

    private void onReplica(Node sender, Header header) {
        View view = bus.view;
        Node named = view.node(header.primary());
        Node primary = named == null || named == sender || named.isInHandshake() ? null : named;
        if (sender.isReplica() && sender.primary == primary && !sender.isVoter()) {
            return;
        }
        // Its slots have gone to its new primary, if that has them by its account. That one has yet to say so itself.
        BitSet passed = Slots.copy(sender.slots);
        passed.and(header.slots());
        view.slots.assign(sender.slots, null);
        if (primary != null && !primary.isMyself && !passed.isEmpty()) {
            if (!primary.isPrimary()) {
                primary.promote();
            }
            view.slots.assign(passed, primary);
            view.slots.unclaimed.or(passed);
        }
        sender.setRole(Node.Role.REPLICA, primary);
        bus.store.changed();
    }

    /** A replica of a replica gets no votes and no clients, so it moves up. */
    void skipMiddleman() {
        Node primary = bus.view.myself.primary;
        if (primary != null && primary.primary != null && primary.primary.isPrimary()) {
            follow(primary.primary);
        }
    }

    private void follow(Node primary) {
        bus.log(Level.NOTICE, "Configuration change detected. Reconfiguring myself as a replica of " + primary);
        bus.view.follow(primary);
        bus.store.changed();
        bus.announceSoon();
    }
}
