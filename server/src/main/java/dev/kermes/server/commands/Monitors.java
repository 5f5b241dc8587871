package dev.kermes.server.commands;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.Flag;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.keyspace.Refusal;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Set;

/** MONITOR: shows clients every command that runs, apart from administration and passwords. */
final class Monitors {
    private final InstantSource clock;
    private final Set<Session> monitors = new LinkedHashSet<>();

    Monitors(InstantSource clock) {
        this.clock = clock;
    }

    void register(Handlers handlers) {
        handlers.addForSession("MONITOR", (args, session, reply) -> {
            if (session.transaction != null) {
                throw new Refusal("ERR MONITOR isn't allowed for DENY BLOCKING client");
            }
            if (monitors.add(session)) {
                session.monitoring = true;
                reply.ok();
            }
        });
    }

    void remove(Session session) {
        monitors.remove(session);
        session.monitoring = false;
    }

    void show(Session sender, int database, CommandSpec spec, Request request) {
        if (!monitors.isEmpty() && !spec.has(Flag.ADMIN) && !spec.has(Flag.SKIP_MONITOR)) {
            String line = describe(sender, database, spec, request);
            monitors.forEach(monitor -> monitor.messages().status(line));
        }
    }

    private String describe(Session sender, int database, CommandSpec spec, Request request) {
        Instant now = clock.instant();
        StringBuilder line = new StringBuilder(String.format(
                Locale.ROOT,
                "%d.%06d [%d %s]",
                now.getEpochSecond(),
                now.getNano() / 1000,
                database,
                sender.link.address()));
        boolean takesPassword = spec.name().equals("AUTH") || spec.name().equals("HELLO");
        boolean secret = false;
        for (int i = 0; i < request.count(); i++) {
            line.append(' ').append(secret ? "\"(redacted)\"" : Quoting.quote(request.argument(i)));
            // All the rest is hidden, since a name or a user could be "auth" too.
            secret |= takesPassword && request.argument(i).is("AUTH");
        }
        return line.toString();
    }
}
