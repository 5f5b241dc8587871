package dev.kermes.server.sentinel;

import dev.kermes.server.log.Log.Level;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Learns of replicas from the primary's INFO, and of sentinels, epochs and new primaries from hello messages. */
final class Discovery {
    private final Sentinel sentinel;

    Discovery(Sentinel sentinel) {
        this.sentinel = sentinel;
    }

    /** Returns false if some have to be offered again, when their names have been looked up. */
    boolean onReplicas(Group group, List<InstanceAddress> addresses) {
        // Just after a start, an address could not be told from a known name that stands for it.
        if (sentinel.names.resolves
                && !group.replicas.stream().allMatch(known -> sentinel.names.isReady(known.address))) {
            return false;
        }
        boolean complete = true;
        for (InstanceAddress address : addresses) {
            if (!sentinel.names.isReady(address)) {
                complete &= !sentinel.names.resolves;
                complainOfName(group.primary, address);
                continue;
            }
            WatchedServer replica = group.addReplica(address);
            if (replica != null) {
                replica.event(Level.NOTICE, "+slave");
                sentinel.saveSoon();
            }
        }
        return complete;
    }

    /** A message that cannot be used is dropped. If it only came too early, it will come again. */
    void onHello(String text) {
        Hello hello = Hello.parse(text);
        Group group = hello == null ? null : sentinel.groups.get(hello.group());
        if (hello == null || group == null || hello.id().equals(sentinel.id)) {
            return;
        }
        long epoch = Math.max(hello.epoch(), hello.configEpoch());
        boolean knowsPrimary = sentinel.names.isReady(hello.primary());
        PeerSentinel peer = sentinel.isPlausible(epoch) ? peerFor(group, hello) : null;
        if (peer == null) {
            return;
        }
        peer.heardMs = sentinel.clock.nowMs();
        if (epoch > sentinel.epoch) {
            sentinel.epoch = epoch;
            sentinel.saveSoon();
            group.event(Level.WARNING, "+new-epoch", "" + epoch);
        }
        if (hello.configEpoch() > group.configEpoch) {
            if (knowsPrimary) {
                adopt(group, peer, hello);
            } else {
                complainOfName(peer, hello.primary());
            }
        }
    }

    private void adopt(Group group, PeerSentinel source, Hello hello) {
        InstanceAddress old = group.primary.address;
        group.configEpoch = hello.configEpoch();
        if (sentinel.names.same(old, hello.primary())) {
            if (group.failover != null && group.failover.epoch <= group.configEpoch) {
                group.failover.abort();
            }
            sentinel.saveSoon();
        } else {
            source.event(Level.WARNING, "+config-update-from");
            group.switchTo(hello.primary());
            group.runReconfigScript("observer", old, hello.primary());
        }
    }

    /** The sender, who may be new, have moved, or have taken another's address. */
    private @Nullable PeerSentinel peerFor(Group group, Hello hello) {
        HostResolver names = sentinel.names;
        InstanceAddress address = hello.sender();
        if (!names.isReady(address)) {
            complainOfName(group.primary, address);
            return null;
        }
        PeerSentinel known = null;
        for (PeerSentinel peer : List.copyOf(group.peers)) {
            if (peer.runId.equals(hello.id())) {
                known = peer;
            } else if (address.port() != 0 && names.same(peer.address, address)) {
                // Left in place, it would let one process vote twice.
                peer.event(Level.NOTICE, "+sentinel-invalid-addr");
                sentinel.peersWith(peer.runId).toList().forEach(gone -> gone.group.remove(gone));
                sentinel.saveSoon();
            }
        }
        if (known != null && names.same(known.address, address)) {
            return known;
        }
        if (known == null && group.peers.size() >= Group.MAX_PEERS) {
            return null;
        }
        sentinel.saveSoon();
        if (known == null) {
            PeerSentinel added = group.addPeer(hello.id(), address);
            added.event(Level.NOTICE, "+sentinel");
            return added;
        }
        group.primary.event(
                Level.NOTICE,
                "+sentinel-address-switch",
                "ip " + address.host() + " port " + address.port() + " for " + hello.id());
        group.remove(known);
        return group.addPeer(hello.id(), address);
    }

    private void complainOfName(Instance source, InstanceAddress address) {
        if (!sentinel.names.resolves && source.commandLink.isNews("name")) {
            sentinel.environment.warn("Ignoring the host name '" + address.host() + "': resolve-hostnames is off");
        }
    }
}
