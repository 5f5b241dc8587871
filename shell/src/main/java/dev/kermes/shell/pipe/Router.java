package dev.kermes.shell.pipe;

import dev.kermes.protocol.HashSlot;
import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.Commands;
import dev.kermes.shell.client.Endpoint;
import dev.kermes.shell.client.Kind;
import dev.kermes.shell.client.Redirect;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.cluster.Primary;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Threads;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs units on the nodes that serve their slots, in rounds. All of a {@link Round} is sent before any reply is read,
 * and what was redirected goes first in the next.
 */
final class Router {
    private static final long MAX_WAITING_BYTES = 1 << 20;
    private static final int ATTEMPTS_WITHOUT_PAUSE = 3;
    private static final long PAUSE_NS = Threads.SECOND_NS / 100;
    private static final Request ASKING = Commands.of("ASKING");

    /** A unit on its way. */
    private static final class Trip {
        final Unit unit;
        Lane lane;
        int slot;
        boolean asks;
        int attempts;
        long firstRefusedNs;

        /** What the last attempt gave: the errors to report, and the reply that asks for another attempt. */
        List<String> errors = List.of();

        @Nullable
        Reply refusal;

        Trip(Unit unit, Lane lane) {
            this.unit = unit;
            this.lane = lane;
            this.slot = unit.slot();
        }
    }

    private final Map<String, Lane> lanes = new LinkedHashMap<>();
    private final Lane[] owners = new Lane[HashSlot.COUNT];
    private final Deque<Trip> waiting = new ArrayDeque<>();
    private final long timeoutNs;
    private final Consumer<String> onError;

    /** The node for commands without keys. */
    private final Lane home;

    private Target target;
    private long waitingBytes;
    private @Nullable Failure failure;

    // The progress line may see these late.
    private long replies;
    private long errors;

    /** The timeout limits the wait for a reply, and for a unit to be taken by some node; 0 is no limit. */
    Router(List<Primary> primaries, long timeoutNs, Consumer<String> onError) throws IOException {
        this.timeoutNs = timeoutNs == 0 ? Long.MAX_VALUE : timeoutNs;
        this.onError = onError;
        this.target = primaries.get(0).target();
        this.home = lane(target.endpoint());
        Arrays.fill(owners, home); // It redirects for a slot that is on its way.
        for (Primary primary : primaries) {
            Lane lane = lane(primary.target().endpoint());
            primary.slots().stream().forEach(slot -> owners[slot] = lane);
        }
    }

    long replies() {
        return replies;
    }

    long errors() {
        return errors;
    }

    void add(Unit unit) {
        if (unit.isTransaction() && unit.crossesSlots()) {
            drain();
            report(Source.describe(unit.place(0))
                    + ": CROSSSLOT The keys of this transaction are in different slots, so none of it ran.");
            return;
        }
        waiting.add(new Trip(unit, home));
        waitingBytes += unit.bytes();
        if (waitingBytes >= MAX_WAITING_BYTES) {
            drain();
        }
    }

    /** Runs all that was added. */
    void drain() {
        while (failure == null && !waiting.isEmpty()) {
            long place = waiting.element().unit.place(0);
            try {
                run(nextRound());
            } catch (IOException e) {
                failure = lost(e, place);
            }
        }
        waitingBytes = 0;
        if (failure != null) {
            throw failure;
        }
    }

    /** Runs a command on every node, after all before it. If it {@code setsState}, all after it depend on it. */
    void broadcast(Unit unit, boolean setsState) {
        drain();
        Request command = unit.commands().get(0);
        long errorsBefore = errors;
        for (Lane lane : lanes.values()) {
            lane.send(command);
            lane.flush();
        }
        for (Lane lane : lanes.values()) {
            try {
                Reply reply = lane.read();
                if (reply.isError()) {
                    report(Source.describe(unit.place(0)) + ": " + reply.string() + " (on " + lane.endpoint() + ")");
                }
            } catch (IOException e) {
                throw lost(e, unit.place(0));
            }
        }
        replies++;
        if (setsState && errors > errorsBefore) {
            throw Loader.stop(unit.place(0), Commands.word(command, 0) + " failed");
        } else if (setsState && Kind.of(command) != Kind.SELECT) {
            lanes.values().forEach(Lane::onLogin);
        }
        target = target.after(command);
    }

    /** Whether this is a SELECT of the database that is selected. */
    boolean isInForce(Request command) {
        return Kind.of(command) == Kind.SELECT && target.after(command).equals(target);
    }

    /** A question of the shell's own. */
    Reply ask(Request question) {
        drain();
        try {
            return home.call(question);
        } catch (IOException e) {
            throw new Failure(Failure.reason(e));
        }
    }

    private List<Trip> nextRound() throws IOException {
        Round<Lane> round = new Round<>();
        List<Trip> trips = new ArrayList<>();
        for (Trip trip = waiting.peek(); trip != null; trip = waiting.peek()) {
            if (!trip.asks && trip.slot != Unit.NO_SLOT) {
                trip.lane = owners[trip.slot];
            }
            if (!round.admit(trip.unit, trip.lane, trip.asks)) {
                break;
            } else if (trip.unit.isTransaction()) {
                trip.lane.requireTransactions();
            }
            trips.add(waiting.remove());
        }
        return trips;
    }

    private void run(List<Trip> trips) {
        for (Trip trip : trips) {
            if (trip.asks) {
                trip.lane.send(ASKING); // Before MULTI, it holds for the whole transaction.
            }
            trip.unit.commands().forEach(trip.lane::send);
        }
        lanes.values().forEach(Lane::flush);
        List<Trip> again = new ArrayList<>();
        Set<Slice> heldKeys = new HashSet<>();
        for (Trip trip : trips) {
            try {
                receive(trip);
                if (trip.refusal != null) {
                    again.add(trip);
                    heldKeys.addAll(trip.unit.keys());
                    redirect(trip, trip.refusal);
                    continue;
                }
                replies += trip.unit.commands().size();
                trip.errors.forEach(this::report);
                if (!heldKeys.isEmpty() && trip.errors.isEmpty() && !Collections.disjoint(heldKeys, trip.unit.keys())) {
                    throw new IOException("A slot came back to a node, and " + Source.describe(trip.unit.place(0))
                            + " ran before an earlier command for its key");
                }
            } catch (IOException e) {
                if (failure == null) {
                    failure = lost(e, (again.isEmpty() ? trip : again.get(0)).unit.place(0));
                }
            }
        }
        for (int i = again.size() - 1; i >= 0; i--) {
            waiting.addFirst(again.get(i));
        }
        if (!again.isEmpty() && again.get(0).attempts > ATTEMPTS_WITHOUT_PAUSE) {
            Threads.sleep(PAUSE_NS);
        }
    }

    /** A transaction that has a command turned away is not executed, so it too can be sent again. */
    private static void receive(Trip trip) throws IOException {
        trip.errors = List.of();
        trip.refusal = null;
        if (trip.asks) {
            trip.lane.read();
        }
        for (int i = 0; i < trip.unit.commands().size(); i++) {
            Reply reply = trip.lane.read();
            if (Redirect.is(reply) || reply.isError("TRYAGAIN ")) {
                trip.refusal = trip.refusal == null ? reply : trip.refusal;
            }
            note(trip, i, reply);
            for (Reply item : reply.items()) {
                note(trip, i, item);
            }
        }
    }

    private static void note(Trip trip, int index, Reply reply) {
        if (reply.isError()) {
            trip.errors = trip.errors.isEmpty() ? new ArrayList<>() : trip.errors;
            trip.errors.add(Source.describe(trip.unit.place(index)) + ": " + reply.string());
        }
    }

    private void redirect(Trip trip, Reply refusal) throws IOException {
        if (trip.attempts++ == 0) {
            trip.firstRefusedNs = System.nanoTime();
        } else if (trip.attempts > ATTEMPTS_WITHOUT_PAUSE && System.nanoTime() - trip.firstRefusedNs > timeoutNs) {
            throw new IOException("No node took the command within --pipe-timeout: " + refusal.string());
        }
        trip.asks = false;
        if (refusal.isError("TRYAGAIN ")) {
            return;
        }
        Redirect redirect = Redirect.of(refusal, trip.lane.endpoint());
        long slot = redirect == null ? -1 : Integers.parse(Slice.of(redirect.slot()));
        if (redirect == null || slot < 0 || slot >= HashSlot.COUNT) {
            throw new IOException("Cannot follow " + refusal.string());
        }
        trip.lane = lane(target.endpoint().at(redirect.host(), redirect.port()));
        trip.slot = (int) slot;
        trip.asks = redirect.asks();
        if (!trip.asks) {
            owners[trip.slot] = trip.lane;
        }
    }

    private Lane lane(Endpoint endpoint) throws IOException {
        Lane lane = lanes.get(endpoint.toString());
        if (lane == null) {
            lane = new Lane(
                    new Target(endpoint, target.login(), target.database()), Math.max(1, timeoutNs / 1_000_000));
            lanes.put(endpoint.toString(), lane);
        }
        return lane;
    }

    private void report(String error) {
        errors++;
        onError.accept(error);
    }

    private static Failure lost(IOException cause, long place) {
        return new Failure(Failure.reason(cause) + " (" + Source.describe(place) + " and later ones may not have run)");
    }
}
