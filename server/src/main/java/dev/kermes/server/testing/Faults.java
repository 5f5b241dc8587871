package dev.kermes.server.testing;

import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.dispatch.Dispatcher;
import dev.kermes.server.dispatch.Interceptor;
import dev.kermes.server.keyspace.ErrorReply;
import dev.kermes.server.net.EventLoop;
import dev.kermes.server.net.KnownLinks;
import dev.kermes.server.session.Session;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The faults that a test has asked of one server, and its record of commands. They outlast a restart. Any thread may set
 * them, and they take effect with {@link #applyTo}.
 */
public final class Faults implements Interceptor {
    public static final long FOREVER_NS = Long.MAX_VALUE / 2;

    private static final Set<String> FROM_REPLICAS = Set.of("REPLCONF", "PSYNC", "SYNC");
    private static final Pattern SENTINEL_NAME = Pattern.compile("sentinel-.{8}-(cmd|pubsub)");

    private final KnownLinks links;
    private final Queue<CommandFailure> failures = new ConcurrentLinkedQueue<>();
    private final Set<Integer> cutPorts = ConcurrentHashMap.newKeySet();
    private volatile long delayNs;
    private volatile @Nullable CommandRecord record;

    // Only the server's thread uses these two.
    private final Map<Session, CommandRecord.Sender> senders = new WeakHashMap<>();
    private final Set<Session> postponed = Collections.newSetFromMap(new WeakHashMap<>());

    public Faults(KnownLinks links) {
        this.links = links;
    }

    public void delayReplies(long delayNs) {
        this.delayNs = Math.min(delayNs, FOREVER_NS);
    }

    public void failNext(CommandFailure failure) {
        failures.add(failure);
    }

    public void cutLinks(Collection<Integer> ports) {
        cutPorts.addAll(ports);
    }

    public void restoreLinks(Collection<Integer> ports) {
        cutPorts.removeAll(ports);
    }

    public boolean isCut(int port) {
        return cutPorts.contains(port);
    }

    public void heal() {
        delayNs = 0;
        failures.clear();
        cutPorts.clear();
    }

    public void setRecord(@Nullable CommandRecord record) {
        this.record = record;
    }

    public @Nullable CommandRecord record() {
        return record;
    }

    /** Call it on the server's thread. */
    public void applyTo(Dispatcher dispatcher, EventLoop loop) {
        dispatcher.setInterceptor(record != null || !failures.isEmpty() ? this : null);
        loop.delayReplies(delayNs, session -> !isServer(session) && !isControl(session.lastCommand));
        loop.controlLinks(links, Set.copyOf(cutPorts));
        if (record == null && failures.isEmpty()) {
            postponed.clear();
        }
    }

    @Override
    public @Nullable ErrorReply onRequest(Session session, @Nullable CommandSpec spec, Request request) {
        CommandRecord.Sender sender = senders.computeIfAbsent(session, any -> new CommandRecord.Sender());
        if (isServer(session) || (spec != null && FROM_REPLICAS.contains(spec.name()))) {
            sender.isServer = true;
        }
        if (sender.isServer || isControl(spec) || postponed.remove(session)) {
            return null;
        }
        CommandRecord current = record;
        if (current != null) {
            current.add(sender, CommandText.show(spec, request));
        }
        failures.removeIf(CommandFailure::isSpent);
        for (CommandFailure failure : failures) {
            ErrorReply error = spec == null ? null : failure.claim(spec, request);
            if (error != null) {
                return error;
            }
        }
        return null;
    }

    @Override
    public void onPostponed(Session session) {
        postponed.add(session);
    }

    /** Faults are for the application's connections. A server of another process is known only by what it has sent. */
    private boolean isServer(Session session) {
        return links.contains(session.link)
                || session.isReplica()
                || SENTINEL_NAME.matcher(session.name).matches()
                || session.link instanceof LocalClient;
    }

    private static boolean isControl(@Nullable CommandSpec spec) {
        return spec != null && spec.group().equals("testmode");
    }
}
