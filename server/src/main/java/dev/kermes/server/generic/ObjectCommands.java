package dev.kermes.server.generic;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.keyspace.AccessTracker;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Keyspace;

/** Commands that tell how a key is stored and used. None of them counts as a use. */
final class ObjectCommands {
    private static final String SWITCHING = " not tracked. Please note that when switching between policies at runtime"
            + " LRU and LFU data will take some time to adjust.";

    private interface Answer {
        void write(Entry entry, AccessTracker usage, RespWriter reply);
    }

    private ObjectCommands() {}

    static void register(Handlers handlers) {
        handlers.add("OBJECT ENCODING", about((entry, usage, reply) -> reply.bulk(entry.encodingName())));
        handlers.add("OBJECT REFCOUNT", about((entry, usage, reply) -> reply.integer(1)));
        handlers.add("OBJECT IDLETIME", about(ObjectCommands::idletime));
        handlers.add("OBJECT FREQ", about(ObjectCommands::freq));
        handlers.add("MEMORY USAGE", ObjectCommands::memoryUsage);
    }

    private static Handlers.Handler about(Answer answer) {
        return (args, keys, reply) -> {
            Entry entry = keys.find(args.get(2));
            if (entry == null) {
                reply.nullBulk();
            } else {
                answer.write(entry, keys.usage(), reply);
            }
        };
    }

    private static void idletime(Entry entry, AccessTracker usage, RespWriter reply) {
        if (usage.isCounting()) {
            throw new CommandException("ERR An LFU maxmemory policy is selected, idle time" + SWITCHING);
        }
        reply.integer(usage.idleSeconds(entry));
    }

    private static void freq(Entry entry, AccessTracker usage, RespWriter reply) {
        if (!usage.isCounting()) {
            throw new CommandException("ERR An LFU maxmemory policy is not selected, access frequency" + SWITCHING);
        }
        reply.integer(usage.frequency(entry));
    }

    private static void memoryUsage(Args args, Keyspace keys, RespWriter reply) {
        long samples = 5;
        for (int i = 3; i < args.count(); i += 2) {
            samples = args.is(i, "SAMPLES") && i + 1 < args.count() ? args.integer(i + 1) : -1;
            if (samples < 0) {
                throw CommandException.syntax();
            }
        }
        int wanted = samples == 0 ? Integer.MAX_VALUE : (int) Math.min(samples, Integer.MAX_VALUE);
        about((entry, usage, out) -> out.integer(entry.footprint(wanted))).run(args, keys, reply);
    }
}
