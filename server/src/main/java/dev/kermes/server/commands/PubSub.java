package dev.kermes.server.commands;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.commands.Subscriptions.Kind;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Channels, patterns and shard channels, with their commands. */
final class PubSub {
    private final Map<Kind, Registry<Slice, Session>> subscribers = new EnumMap<>(Kind.class);

    void register(Handlers handlers) {
        for (Kind kind : Kind.values()) {
            String prefix = kind.prefix.toUpperCase(Locale.ROOT);
            handlers.addForSession(prefix + "SUBSCRIBE", (args, session, reply) -> subscribe(kind, args, session));
            handlers.addForSession(prefix + "UNSUBSCRIBE", (args, session, reply) -> unsubscribe(kind, args, session));
        }
        handlers.add("PUBLISH", (args, keys, reply) -> reply.integer(publish(args.get(1), args.get(2))));
        handlers.add(
                "SPUBLISH", (args, keys, reply) -> reply.integer(send(Kind.SHARD, null, args.get(1), args.get(2))));
        handlers.add("PUBSUB CHANNELS", (args, keys, reply) -> channels(Kind.CHANNEL, args, reply));
        handlers.add("PUBSUB SHARDCHANNELS", (args, keys, reply) -> channels(Kind.SHARD, args, reply));
        handlers.add("PUBSUB NUMSUB", (args, keys, reply) -> numsub(Kind.CHANNEL, args, reply));
        handlers.add("PUBSUB SHARDNUMSUB", (args, keys, reply) -> numsub(Kind.SHARD, args, reply));
        handlers.add("PUBSUB NUMPAT", (args, keys, reply) -> reply.integer(count(Kind.PATTERN)));
    }

    /** How many names of this kind have a subscriber. */
    int count(Kind kind) {
        return of(kind).keys().size();
    }

    /** Returns how many messages were delivered. */
    long publish(Slice channel, Slice message) {
        long deliveries = send(Kind.CHANNEL, null, channel, message);
        for (Slice pattern : of(Kind.PATTERN).keys()) {
            if (Glob.matches(pattern, channel)) {
                deliveries += send(Kind.PATTERN, pattern, channel, message);
            }
        }
        return deliveries;
    }

    void removeAll(Session session) {
        Subscriptions subscriptions = session.subscriptions;
        if (subscriptions != null) {
            for (Kind kind : Kind.values()) {
                subscriptions.of(kind).forEach(name -> of(kind).remove(name, session));
            }
            session.subscriptions = null;
        }
    }

    private int send(Kind kind, @Nullable Slice pattern, Slice channel, Slice message) {
        Set<Session> receivers = of(kind).get(pattern == null ? channel : pattern);
        for (Session receiver : receivers) {
            RespWriter out = receiver.messages();
            out.push(pattern == null ? 3 : 4);
            out.bulk(kind.prefix + "message");
            if (pattern != null) {
                out.bulk(pattern);
            }
            out.bulk(channel);
            out.bulk(message);
        }
        return receivers.size();
    }

    private void subscribe(Kind kind, Args args, Session session) {
        Subscriptions subscriptions = session.subscriptions == null ? new Subscriptions() : session.subscriptions;
        session.subscriptions = subscriptions;
        for (Slice given : args.from(1)) {
            Slice name = given.copy();
            subscriptions.of(kind).add(name);
            of(kind).add(name, session);
            confirm(session, kind.prefix + "subscribe", name, subscriptions.countWith(kind));
        }
    }

    private void unsubscribe(Kind kind, Args args, Session session) {
        Subscriptions subscriptions = session.subscriptions == null ? new Subscriptions() : session.subscriptions;
        List<Slice> names = args.count() > 1 ? args.from(1) : List.copyOf(subscriptions.of(kind));
        for (Slice name : names) {
            subscriptions.of(kind).remove(name);
            of(kind).remove(name, session);
            confirm(session, kind.prefix + "unsubscribe", name, subscriptions.countWith(kind));
        }
        if (names.isEmpty()) {
            confirm(session, kind.prefix + "unsubscribe", null, subscriptions.countWith(kind));
        }
        if (subscriptions.isEmpty()) {
            session.subscriptions = null;
        }
    }

    private static void confirm(Session session, String action, @Nullable Slice name, int count) {
        RespWriter reply = session.output();
        reply.push(3);
        reply.bulk(action);
        reply.bulkOrNull(name);
        reply.integer(count);
    }

    private void channels(Kind kind, Args args, RespWriter reply) {
        if (args.count() > 3) {
            throw args.badSubcommandUse();
        }
        List<Slice> names = of(kind).keys().stream()
                .filter(name -> args.count() == 2 || Glob.matches(args.get(2), name))
                .toList();
        reply.array(names.size());
        names.forEach(reply::bulk);
    }

    private void numsub(Kind kind, Args args, RespWriter reply) {
        reply.array(2L * (args.count() - 2));
        for (Slice name : args.from(2)) {
            reply.bulk(name);
            reply.integer(of(kind).get(name).size());
        }
    }

    private Registry<Slice, Session> of(Kind kind) {
        return subscribers.computeIfAbsent(kind, absent -> new Registry<>());
    }
}
