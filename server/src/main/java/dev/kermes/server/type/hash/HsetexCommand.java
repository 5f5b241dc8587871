package dev.kermes.server.type.hash;

import static dev.kermes.server.type.hash.HashType.HASH;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.type.common.TimeForm;
import dev.kermes.server.value.ExpiringFields;
import java.util.List;

/** One call of HSETEX, which stores fields together with their deadline. */
final class HsetexCommand {
    private final Args args;
    private final Keyspace keys;
    private final FieldLookup lookup;
    private long deadlineMs = ExpiringFields.NEVER;
    private boolean keepDeadlines;
    private boolean onlyIfNew;
    private boolean onlyIfThere;

    private HsetexCommand(Args args, Keyspace keys) {
        this.args = args;
        this.keys = keys;
        int at = 2;
        while (at < args.count() && !args.is(at, "FIELDS")) {
            at = readOption(at);
        }
        int words = args.count() - at - 2;
        if (words < 2 || 2 * args.integer(at + 1, 1, Integer.MAX_VALUE, "ERR invalid number of fields") != words) {
            throw args.wrongCount();
        }
        lookup = new FieldLookup(at + 2, 2);
    }

    static void run(Args args, Keyspace keys, RespWriter reply) {
        reply.integer(new HsetexCommand(args, keys).store());
    }

    /** Returns the position after it. */
    private int readOption(int at) {
        if (args.is(at, "FNX") || args.is(at, "FXX")) {
            if (onlyIfNew || onlyIfThere) {
                throw new CommandException("ERR Only one of FXX or FNX arguments can be specified");
            }
            onlyIfNew = args.is(at, "FNX");
            onlyIfThere = !onlyIfNew;
            return at + 1;
        }
        TimeForm form = TimeForm.named(args.get(at));
        if (form == null && !args.is(at, "KEEPTTL")) {
            throw new CommandException("ERR unknown argument: " + args.excerpt(at));
        }
        if (keepDeadlines || deadlineMs != ExpiringFields.NEVER) {
            throw new CommandException("ERR Only one of EX, PX, EXAT, PXAT or KEEPTTL arguments can be specified");
        }
        if (form == null) {
            keepDeadlines = true;
            return at + 1;
        }
        if (at + 1 == args.count()) {
            throw new CommandException("ERR missing expire time");
        }
        deadlineMs = form.fieldDeadlineMs(args, at + 1, keys);
        return at + 2;
    }

    private boolean store() {
        Slice key = args.get(1);
        List<Slice> pairs = args.from(lookup.first());
        FieldEffects effects = new FieldEffects(keys.effects(), key);
        boolean passed = keys.hasPassed(deadlineMs - 1);
        try (Edit<HashValue> edit = lookup.edit(args, keys)) {
            HashValue hash = edit.value();
            if ((onlyIfNew || onlyIfThere)
                    && !lookup.fields(args).stream().allMatch(field -> (hash.valueLength(field) < 0) == onlyIfNew)) {
                return false;
            }
            for (int i = 0; i < pairs.size(); i += 2) {
                Slice field = pairs.get(i);
                long fieldMs = keepDeadlines ? hash.deadlineMs(field) : passed ? ExpiringFields.NEVER : deadlineMs;
                hash.put(field, pairs.get(i + 1), fieldMs);
            }
            edit.changed(HashType.HSET, pairs.size() / 2);
        }
        if (passed) {
            // Listeners hear that the fields came, and then that they went.
            try (Edit<HashValue> edit = lookup.edit(args, keys)) {
                lookup.fields(args).forEach(edit.value()::remove);
                keys.counters().expiredFields += pairs.size() / 2;
                edit.changed(HashType.HDEL);
            }
            effects.log("HDEL", lookup.fields(args));
            return true;
        }
        HashValue stored = keepDeadlines ? keys.find(key, HASH) : null;
        effects.stored(pairs, field -> stored == null ? deadlineMs : stored.deadlineMs(field));
        if (deadlineMs != ExpiringFields.NEVER) {
            keys.notifyEvent(key, HashType.HEXPIRE);
        }
        return true;
    }
}
