package dev.kermes.server.monitoring;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.Flag;
import dev.kermes.protocol.resp.Request;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.config.Config;
import dev.kermes.server.session.Session;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;

/** SLOWLOG: the latest commands that took long. An entry is small whatever the command was. */
final class SlowLog {
    private static final int MOST_WORDS = 32;
    private static final int LONGEST_WORD = 128;
    private static final int USUAL_COUNT = 10;

    private record Entry(long id, long unixSeconds, long elapsedUs, List<String> words, String address, String name) {}

    private final InstantSource clock;

    /** Newest first. */
    private final Deque<Entry> entries = new ArrayDeque<>();

    private long thresholdNs;
    private long mostEntries;
    private long nextId;

    SlowLog(Config config, InstantSource clock) {
        this.clock = clock;
        config.slowlogLogSlowerThan.follow(
                us -> thresholdNs = us < 0 ? Long.MAX_VALUE : TimeUnit.MICROSECONDS.toNanos(us));
        config.slowlogMaxLen.follow(count -> mostEntries = count);
    }

    void register(Handlers handlers) {
        handlers.add("SLOWLOG GET", (args, keys, reply) -> get(args, reply));
        handlers.add("SLOWLOG LEN", (args, keys, reply) -> reply.integer(entries.size()));
        handlers.add("SLOWLOG RESET", (args, keys, reply) -> {
            entries.clear();
            reply.ok();
        });
    }

    boolean isSlow(long elapsedNs) {
        return elapsedNs >= thresholdNs;
    }

    void add(Session session, CommandSpec spec, Request request, long elapsedNs) {
        if (spec.has(Flag.SKIP_SLOWLOG)) {
            return;
        }
        if (mostEntries > 0) {
            entries.addFirst(new Entry(
                    nextId++,
                    clock.millis() / 1000,
                    elapsedNs / 1000,
                    words(spec, request),
                    session.link.address(),
                    shortened(Slice.of(session.name))));
        }
        while (entries.size() > mostEntries) {
            entries.removeLast();
        }
    }

    private static List<String> words(CommandSpec spec, Request request) {
        int shown = request.count() > MOST_WORDS ? MOST_WORDS - 1 : request.count();
        IntFunction<Slice> word = Redaction.hide(spec, request);
        List<String> words = new ArrayList<>();
        for (int i = 0; i < shown; i++) {
            words.add(shortened(word.apply(i)));
        }
        if (shown < request.count()) {
            words.add("... (" + (request.count() - shown) + " more arguments)");
        }
        return words;
    }

    private static String shortened(Slice word) {
        int excess = word.length() - LONGEST_WORD;
        return excess <= 0 ? word.toString() : word.part(0, LONGEST_WORD) + "... (" + excess + " more bytes)";
    }

    private void get(Args args, RespWriter reply) {
        if (args.count() > 3) {
            throw args.badSubcommandUse();
        }
        long wanted = args.count() == 2
                ? USUAL_COUNT
                : args.integer(2, -1, Long.MAX_VALUE, "ERR count should be greater than or equal to -1");
        long count = wanted < 0 ? entries.size() : Math.min(wanted, entries.size());
        reply.array(count);
        entries.stream().limit(count).forEach(entry -> write(entry, reply));
    }

    private static void write(Entry entry, RespWriter reply) {
        reply.array(6);
        reply.integer(entry.id());
        reply.integer(entry.unixSeconds());
        reply.integer(entry.elapsedUs());
        reply.array(entry.words().size());
        entry.words().forEach(reply::bulk);
        reply.bulk(entry.address());
        reply.bulk(entry.name());
    }
}
