package dev.kermes.server.tracking;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.Flag;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.command.Info;
import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.session.Command;
import dev.kermes.server.session.Session;
import dev.kermes.server.session.Sessions;
import dev.kermes.server.session.TrackingState;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Client-side caching: tells clients which keys to forget. As in Redis, a key is the same in every database. */
public final class Tracking {
    /** The most that one call forgets, so that lowering the limit stalls nobody. */
    private static final int STEP = 1000;

    /** A script can change any number of keys before a message leaves. Beyond this, clients forget them all. */
    private static final long MOST_GATHERED_BYTES = 64 << 20;

    private final Config config;
    private final Sessions sessions;
    private final Set<TrackingState> trackers = new LinkedHashSet<>();
    private final TrackingTable readers = new TrackingTable();
    private final BroadcastTracking broadcasts = new BroadcastTracking();
    private final long budgetBytes = Runtime.getRuntime().maxMemory() / 8;
    private boolean flushed;
    private long changer;

    public Tracking(Config config, Sessions sessions, Info info) {
        this.config = config;
        this.sessions = sessions;
        info.add("Clients", fields -> fields.put("tracking_clients", trackers.size()));
        info.add("Stats", fields -> {
            fields.put("tracking_total_keys", readers.keyCount());
            fields.put("tracking_total_items", readers.readCount());
            fields.put("tracking_total_prefixes", broadcasts.prefixCount());
        });
    }

    TrackingState start(Session session, List<Slice> prefixes) {
        TrackingState tracker = session.tracker == null ? new TrackingState(session) : session.tracker;
        session.tracker = tracker;
        trackers.add(tracker);
        for (int i = 0; i < prefixes.size() && session.link.mayBufferMore(); i++) {
            broadcasts.add(prefixes.get(i).copy(), tracker);
        }
        return tracker;
    }

    public void stop(Session session) {
        if (session.tracker != null) {
            broadcasts.remove(session.tracker);
            trackers.remove(session.tracker);
            session.tracker = null;
        }
        if (trackers.isEmpty() && readers.keyCount() > 0) {
            readers.clear();
        }
    }

    /** Names the client whose command is about to run. */
    public void setChanger(Session session) {
        changer = session.id;
    }

    /** After each command of a tracking client, also one in its transaction or script. */
    public void onCommand(TrackingState tracker, CommandSpec spec, Request request) {
        // A script's own commands tell what it has really read.
        if (spec.has(Flag.READONLY) && !spec.has(Flag.NOSCRIPT) && tracker.wantsThisRead()) {
            new Command(spec, request).keys().forEach(key -> readers.add(key, tracker.session.id));
            keepWithinLimits();
        }
    }

    public void onChange(Slice key, Event event) {
        if (trackers.isEmpty()) {
            return;
        }
        boolean byServer = event == Event.EXPIRED || event == Event.EVICTED || event == Event.HEXPIRED;
        long client = byServer ? BroadcastTracking.NOBODY : changer;
        broadcasts.onChange(key, client);
        invalidate(key, client);
        if (broadcasts.bytes() > Math.min(MOST_GATHERED_BYTES, budgetBytes)) {
            broadcasts.clear();
            onAllKeys();
        }
    }

    public void onAllKeys() {
        flushed = !trackers.isEmpty();
        readers.clear();
    }

    /** Sends what has been gathered. Returns whether there is more to do. */
    public boolean deliver() {
        if (trackers.isEmpty()) {
            return false;
        }
        if (flushed) {
            flushed = false;
            trackers.forEach(tracker -> tracker.invalidate(null, sessions));
        }
        broadcasts.deliver((tracker, keys) -> {
            if (!keys.isEmpty()) {
                tracker.invalidate(keys, sessions);
            }
        });
        return keepWithinLimits();
    }

    /** A key that the server cannot remember any longer must be forgotten by its readers too. */
    private boolean keepWithinLimits() {
        long maxKeys = config.trackingTableMaxKeys.get();
        for (int i = 0; i < STEP; i++) {
            if ((maxKeys == 0 || readers.keyCount() <= maxKeys) && readers.bytes() <= budgetBytes) {
                return false;
            }
            invalidate(readers.oldest(), BroadcastTracking.NOBODY);
        }
        return true;
    }

    private void invalidate(Slice key, long by) {
        for (long id : readers.remove(key)) {
            Session reader = sessions.find(id);
            TrackingState tracker = reader == null ? null : reader.tracker;
            if (tracker != null && tracker.mode != TrackingState.Mode.BCAST && !(tracker.skipsOwnChanges && id == by)) {
                tracker.invalidate(List.of(key), sessions);
            }
        }
    }
}
