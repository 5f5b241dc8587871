package dev.kermes.server.acl;

import static dev.kermes.server.admin.CommandReplies.number;
import static dev.kermes.server.admin.CommandReplies.text;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.acl.Denial.Reason;
import dev.kermes.server.command.Info;
import dev.kermes.server.config.Config;
import dev.kermes.server.session.Session;
import dev.kermes.server.session.User.Context;
import dev.kermes.server.session.commands.ClientLine;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** ACL LOG: the latest attempts that were denied, and how many there have been of each kind. */
final class AclLog {
    /** An attempt like one of this many latest entries, within this time of it, is counted there. */
    private static final int LATEST = 10;

    private static final long LATELY_MS = 60_000;

    /** Clients choose what is kept here, so the rest of a longer text is cut. */
    private static final int LONGEST_TEXT = 4096;

    private record Attempt(Reason reason, String context, String object, String user) {}

    private record Entry(Attempt attempt, long id, long count, long createdMs, long updatedMs, String client) {}

    private final Config config;
    private final InstantSource clock;
    private final Map<Reason, Long> totals = new EnumMap<>(Reason.class);

    /** Newest first. */
    private final Deque<Entry> entries = new ArrayDeque<>();

    private long nextId;

    AclLog(Config config, InstantSource clock) {
        this.config = config;
        this.clock = clock;
    }

    void add(Session session, Reason reason, Context context, Slice object, String user) {
        totals.merge(reason, 1L, Long::sum);
        String where = switch (context) {
            case TOPLEVEL -> "toplevel";
            case MULTI, EXEC -> "multi";
            case LUA -> "lua";
        };
        Attempt attempt = new Attempt(reason, where, cut(object), cut(Slice.of(user)));
        long nowMs = clock.millis();
        String client = cut(Slice.of(ClientLine.of(session, nowMs)));
        Entry like = takeLike(attempt, nowMs);
        entries.addFirst(
                like == null
                        ? new Entry(attempt, nextId++, 1, nowMs, nowMs, client)
                        : new Entry(attempt, like.id, like.count + 1, like.createdMs, nowMs, client));
        while (entries.size() > config.acllogMaxLen.get()) {
            entries.removeLast();
        }
    }

    void clear() {
        entries.clear();
    }

    void addTotals(Info.Fields fields) {
        for (Reason reason : Reason.values()) {
            fields.put("acl_access_denied_" + reason.inInfo, totals.getOrDefault(reason, 0L));
        }
    }

    void write(long most, RespWriter reply) {
        long count = Math.min(Math.max(most, 0), entries.size());
        reply.array(count);
        entries.stream().limit(count).forEach(entry -> {
            reply.map(10);
            number("count", entry.count, reply);
            text("reason", entry.attempt.reason.inLog, reply);
            text("context", entry.attempt.context, reply);
            text("object", entry.attempt.object, reply);
            text("username", entry.attempt.user, reply);
            reply.bulk("age-seconds");
            reply.decimal((clock.millis() - entry.updatedMs) / 1000.0);
            text("client-info", entry.client, reply);
            number("entry-id", entry.id, reply);
            number("timestamp-created", entry.createdMs, reply);
            number("timestamp-last-updated", entry.updatedMs, reply);
        });
    }

    private @Nullable Entry takeLike(Attempt attempt, long nowMs) {
        Iterator<Entry> latest = entries.iterator();
        for (int i = 0; i < LATEST && latest.hasNext(); i++) {
            Entry entry = latest.next();
            if (entry.attempt.equals(attempt) && Math.abs(nowMs - entry.updatedMs) <= LATELY_MS) {
                latest.remove();
                return entry;
            }
        }
        return null;
    }

    private static String cut(Slice text) {
        return text.part(0, Math.min(text.length(), LONGEST_TEXT)).toString();
    }
}
