package dev.kermes.shell.pipe;

import dev.kermes.protocol.HashSlot;
import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.CommandKind;
import dev.kermes.shell.client.RedirectReply;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.ServerEndpoint;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.cluster.PrimaryNode;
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
import org.jspecify.annotations.Nullable;

/**
 * Runs requests on the nodes that serve their slots. All of a {@link SendWindow} is sent before any reply is read, and
 * what was redirected goes first in the next.
 */
final class PipeRouter {
    private static final long MAX_WAITING_BYTES = 1 << 20;
    private static final int ATTEMPTS_WITHOUT_PAUSE = 3;
    private static final long PAUSE_NS = Threads.SECOND_NS / 100;
    private static final Request ASKING = Requests.of("ASKING");

    /** A request on its way. */
    private static final class InFlight {
        final PipeRequest request;
        NodePipeline node;
        int slot;
        boolean asks;
        int attempts;
        long firstRefusedNs;

        /** What the last attempt gave: the errors to report, and the reply that asks for another attempt. */
        List<String> errors = List.of();

        @Nullable
        Reply refusal;

        InFlight(PipeRequest request, NodePipeline node) {
            this.request = request;
            this.node = node;
            this.slot = request.slot();
        }
    }

    private final Map<String, NodePipeline> nodes = new LinkedHashMap<>();
    private final NodePipeline[] owners = new NodePipeline[HashSlot.COUNT];
    private final Deque<InFlight> waiting = new ArrayDeque<>();
    private final long timeoutNs;
    private final PipeCounters counters;

    /** The node for commands without keys. */
    private final NodePipeline home;

    private Target target;
    private long waitingBytes;
    private @Nullable Failure failure;

    /** The timeout limits the wait for a reply, and for a request to be taken by some node; 0 is no limit. */
    PipeRouter(List<PrimaryNode> primaries, long timeoutNs, PipeCounters counters) throws IOException {
        this.timeoutNs = timeoutNs == 0 ? Long.MAX_VALUE : timeoutNs;
        this.counters = counters;
        this.target = primaries.get(0).target();
        this.home = connect(target.endpoint());
        Arrays.fill(owners, home); // It redirects for a slot that is on its way.
        for (PrimaryNode primary : primaries) {
            NodePipeline node = connect(primary.target().endpoint());
            primary.slots().stream().forEach(slot -> owners[slot] = node);
        }
    }

    void add(PipeRequest request) {
        if (request.isTransaction() && request.crossesSlots()) {
            drain();
            counters.onError(PipeInput.describe(request.place(0))
                    + ": CROSSSLOT The keys of this transaction are in different slots, so none of it ran.");
            return;
        }
        waiting.add(new InFlight(request, home));
        waitingBytes += request.bytes();
        if (waitingBytes >= MAX_WAITING_BYTES) {
            drain();
        }
    }

    /** Runs all that was added. */
    void drain() {
        while (failure == null && !waiting.isEmpty()) {
            long place = waiting.element().request.place(0);
            try {
                run(nextWindow());
            } catch (IOException e) {
                failure = PipeLoader.lost(Failure.reason(e), place);
            }
        }
        waitingBytes = 0;
        if (failure != null) {
            throw failure;
        }
    }

    /** Runs a command on every node, after all before it. If it {@code setsState}, all after it depend on it. */
    void broadcast(PipeRequest request, boolean setsState) {
        drain();
        Request command = request.commands().get(0);
        long errorsBefore = counters.errors;
        for (NodePipeline node : nodes.values()) {
            node.send(command);
            node.flush();
        }
        for (NodePipeline node : nodes.values()) {
            try {
                Reply reply = node.read();
                if (reply.isError()) {
                    counters.onError(PipeInput.describe(request.place(0)) + ": " + reply.string() + " (on "
                            + node.endpoint() + ")");
                }
            } catch (IOException e) {
                throw PipeLoader.lost(Failure.reason(e), request.place(0));
            }
        }
        counters.replies++;
        if (setsState && counters.errors > errorsBefore) {
            throw PipeLoader.stop(request.place(0), Requests.word(command, 0) + " failed");
        } else if (setsState && CommandKind.of(command) != CommandKind.SELECT) {
            nodes.values().forEach(NodePipeline::onLogin);
        }
        target = target.after(command);
    }

    /** Whether this is a SELECT of the database that is selected. */
    boolean isInForce(Request command) {
        return CommandKind.of(command) == CommandKind.SELECT
                && target.after(command).equals(target);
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

    private List<InFlight> nextWindow() throws IOException {
        SendWindow<NodePipeline> limits = new SendWindow<>();
        List<InFlight> window = new ArrayList<>();
        for (InFlight sent = waiting.peek(); sent != null; sent = waiting.peek()) {
            if (!sent.asks && sent.slot != PipeRequest.NO_SLOT) {
                sent.node = owners[sent.slot];
            }
            if (!limits.admit(sent.request, sent.node, sent.asks)) {
                break;
            } else if (sent.request.isTransaction()) {
                sent.node.requireTransactions();
            }
            window.add(waiting.remove());
        }
        return window;
    }

    private void run(List<InFlight> window) {
        for (InFlight sent : window) {
            if (sent.asks) {
                sent.node.send(ASKING); // Before MULTI, it holds for the whole transaction.
            }
            sent.request.commands().forEach(sent.node::send);
        }
        nodes.values().forEach(NodePipeline::flush);
        List<InFlight> again = new ArrayList<>();
        Set<Slice> heldKeys = new HashSet<>();
        for (InFlight sent : window) {
            try {
                receive(sent);
                if (sent.refusal != null) {
                    again.add(sent);
                    heldKeys.addAll(sent.request.keys());
                    redirect(sent, sent.refusal);
                    continue;
                }
                counters.replies += sent.request.commands().size();
                sent.errors.forEach(counters::onError);
                if (!heldKeys.isEmpty()
                        && sent.errors.isEmpty()
                        && !Collections.disjoint(heldKeys, sent.request.keys())) {
                    throw new IOException("A slot came back to a node, and " + PipeInput.describe(sent.request.place(0))
                            + " ran before an earlier command for its key");
                }
            } catch (IOException e) {
                if (failure == null) {
                    failure = PipeLoader.lost(
                            Failure.reason(e), (again.isEmpty() ? sent : again.get(0)).request.place(0));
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
    private static void receive(InFlight sent) throws IOException {
        sent.errors = List.of();
        sent.refusal = null;
        if (sent.asks) {
            sent.node.read();
        }
        for (int i = 0; i < sent.request.commands().size(); i++) {
            Reply reply = sent.node.read();
            if (RedirectReply.is(reply) || reply.isError("TRYAGAIN ")) {
                sent.refusal = sent.refusal == null ? reply : sent.refusal;
            }
            note(sent, i, reply);
            for (Reply item : reply.items()) {
                note(sent, i, item);
            }
        }
    }

    private static void note(InFlight sent, int index, Reply reply) {
        if (reply.isError()) {
            sent.errors = sent.errors.isEmpty() ? new ArrayList<>() : sent.errors;
            sent.errors.add(PipeInput.describe(sent.request.place(index)) + ": " + reply.string());
        }
    }

    private void redirect(InFlight sent, Reply refusal) throws IOException {
        if (sent.attempts++ == 0) {
            sent.firstRefusedNs = System.nanoTime();
        } else if (sent.attempts > ATTEMPTS_WITHOUT_PAUSE && System.nanoTime() - sent.firstRefusedNs > timeoutNs) {
            throw new IOException("No node took the command within --pipe-timeout: " + refusal.string());
        }
        sent.asks = false;
        if (refusal.isError("TRYAGAIN ")) {
            return;
        }
        RedirectReply redirect = RedirectReply.of(refusal, sent.node.endpoint());
        long slot = redirect == null ? -1 : Integers.parse(Slice.of(redirect.slot()));
        if (redirect == null || slot < 0 || slot >= HashSlot.COUNT) {
            throw new IOException("Cannot follow " + refusal.string());
        }
        sent.node = connect(target.endpoint().at(redirect.host(), redirect.port()));
        sent.slot = (int) slot;
        sent.asks = redirect.asks();
        if (!sent.asks) {
            owners[sent.slot] = sent.node;
        }
    }

    private NodePipeline connect(ServerEndpoint endpoint) throws IOException {
        NodePipeline node = nodes.get(endpoint.toString());
        if (node == null) {
            node = new NodePipeline(
                    new Target(endpoint, target.login(), target.database()), Math.max(1, timeoutNs / 1_000_000));
            nodes.put(endpoint.toString(), node);
        }
        return node;
    }
}
