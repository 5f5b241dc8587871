package dev.kermes.server.tracking;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.session.Session;
import dev.kermes.server.session.Sessions;
import dev.kermes.server.session.TrackingState;
import dev.kermes.server.session.TrackingState.Mode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The subcommands of CLIENT for client-side caching. */
public final class TrackingCommands {
    private static final String WHILE_ON =
            " before disabling tracking for this client, and then re-enabling it with a different mode.";

    private final Tracking tracking;
    private final Sessions sessions;

    public TrackingCommands(Tracking tracking, Sessions sessions) {
        this.tracking = tracking;
        this.sessions = sessions;
    }

    public void register(Handlers handlers) {
        handlers.addForSession("CLIENT TRACKING", this::tracking);
        handlers.addForSession("CLIENT CACHING", TrackingCommands::caching);
        handlers.addForSession("CLIENT TRACKINGINFO", (args, session, reply) -> describe(session.tracker, reply));
        handlers.addForSession("CLIENT GETREDIR", (args, session, reply) -> reply.integer(redirect(session.tracker)));
    }

    public static long redirect(@Nullable TrackingState tracker) {
        return tracker == null ? -1 : tracker.redirect;
    }

    private void tracking(Args args, Session session, RespWriter reply) {
        Set<Mode> modes = EnumSet.noneOf(Mode.class);
        List<Slice> prefixes = new ArrayList<>();
        long redirect = 0;
        boolean noLoop = false;
        for (int i = 3; i < args.count(); i++) {
            String option = args.keyword(i);
            if (option.matches("REDIRECT|PREFIX") && i + 1 == args.count()) {
                throw CommandException.syntax();
            }
            switch (option) {
                case "BCAST", "OPTIN", "OPTOUT" -> modes.add(Mode.valueOf(option));
                case "NOLOOP" -> noLoop = true;
                case "PREFIX" -> prefixes.add(args.get(++i));
                case "REDIRECT" -> redirect = receiver(args, ++i, redirect);
                default -> throw CommandException.syntax();
            }
        }
        if (args.isOn(2)) {
            Mode mode = mode(modes, !prefixes.isEmpty(), session.tracker);
            checkApart(prefixes, session.tracker == null ? new TreeSet<>() : session.tracker.prefixes);
            TrackingState tracker =
                    tracking.start(session, mode == Mode.BCAST && prefixes.isEmpty() ? List.of(new Slice()) : prefixes);
            tracker.mode = mode;
            tracker.redirect = redirect;
            tracker.redirectBroken = false;
            tracker.skipsOwnChanges = noLoop;
        } else {
            tracking.stop(session);
        }
        reply.ok();
    }

    private long receiver(Args args, int index, long earlier) {
        if (earlier != 0) {
            throw new CommandException("ERR A client can only redirect to a single other client");
        }
        if (sessions.find(args.integer(index)) == null) {
            throw new CommandException("ERR The client ID you want redirect to does not exist");
        }
        return args.integer(index);
    }

    private static Mode mode(Set<Mode> asked, boolean hasPrefixes, @Nullable TrackingState present) {
        boolean broadcast = asked.contains(Mode.BCAST);
        if (hasPrefixes && !broadcast) {
            throw new CommandException("ERR PREFIX option requires BCAST mode to be enabled");
        }
        if (present != null && broadcast != (present.mode == Mode.BCAST)) {
            throw new CommandException("ERR You can't switch BCAST mode on/off" + WHILE_ON);
        }
        if (asked.size() > 1) {
            throw new CommandException(
                    broadcast
                            ? "ERR OPTIN and OPTOUT are not compatible with BCAST"
                            : "ERR You can't specify both OPTIN mode and OPTOUT mode");
        }
        Mode mode = asked.isEmpty() ? Mode.READS : asked.iterator().next();
        if (present != null && present.mode != mode && present.mode != Mode.READS && mode != Mode.READS) {
            throw new CommandException("ERR You can't switch OPTIN/OPTOUT mode" + WHILE_ON);
        }
        return mode;
    }

    private static void checkApart(List<Slice> prefixes, NavigableSet<Slice> existing) {
        NavigableSet<Slice> provided = new TreeSet<>();
        for (Slice prefix : prefixes) {
            Slice old = overlap(prefix, existing);
            if (old != null) {
                throw overlapping(prefix, "an existing", old);
            }
            Slice earlier = overlap(prefix, provided);
            if (earlier != null) {
                throw overlapping(earlier, "another provided", prefix);
            }
            provided.add(prefix);
        }
    }

    /** Among prefixes that are apart, only a neighbour in their order can overlap. */
    private static @Nullable Slice overlap(Slice prefix, NavigableSet<Slice> others) {
        for (Slice other : new @Nullable Slice[] {others.floor(prefix), others.ceiling(prefix)}) {
            int common = other == null ? 0 : Math.min(other.length(), prefix.length());
            if (other != null && other.part(0, common).equals(prefix.part(0, common))) {
                return other;
            }
        }
        return null;
    }

    private static CommandException overlapping(Slice prefix, String kind, Slice other) {
        return new CommandException("ERR Prefix '" + Args.excerpt(prefix) + "' overlaps with " + kind + " prefix '"
                + Args.excerpt(other) + "'. Prefixes for a single client must not overlap.");
    }

    private static void caching(Args args, Session session, RespWriter reply) {
        TrackingState tracker = session.tracker;
        if (tracker == null) {
            throw new CommandException(
                    "ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or"
                            + " OPTOUT mode enabled");
        }
        Mode needed = switch (args.keyword(2)) {
            case "YES" -> Mode.OPTIN;
            case "NO" -> Mode.OPTOUT;
            default -> throw CommandException.syntax();
        };
        if (tracker.mode != needed) {
            throw new CommandException("ERR CLIENT CACHING " + args.keyword(2)
                    + " is only valid when tracking is enabled in " + needed + " mode.");
        }
        tracker.exception = true;
        reply.ok();
    }

    private static void describe(@Nullable TrackingState tracker, RespWriter reply) {
        List<String> flags = tracker == null ? List.of("off") : flags(tracker);
        Collection<Slice> prefixes = tracker == null ? List.of() : tracker.prefixes;
        reply.map(3);
        reply.bulk("flags");
        reply.set(flags.size());
        flags.forEach(reply::bulk);
        reply.bulk("redirect");
        reply.integer(redirect(tracker));
        reply.bulk("prefixes");
        reply.array(prefixes.size());
        prefixes.forEach(reply::bulk);
    }

    private static List<String> flags(TrackingState tracker) {
        List<String> flags = new ArrayList<>(List.of("on"));
        if (tracker.mode != Mode.READS) {
            flags.add(tracker.mode.name().toLowerCase(Locale.ROOT));
        }
        if (tracker.exception && tracker.mode != Mode.READS) {
            flags.add(tracker.mode == Mode.OPTIN ? "caching-yes" : "caching-no");
        }
        if (tracker.skipsOwnChanges) {
            flags.add("noloop");
        }
        if (tracker.redirectBroken) {
            flags.add("broken_redirect");
        }
        return flags;
    }
}
