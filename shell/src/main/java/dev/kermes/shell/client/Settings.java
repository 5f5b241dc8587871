package dev.kermes.shell.client;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The user, database and protocol that were asked for. It gives them to each connection, or holds commands back. */
final class Settings {
    private final Listener listener;
    private volatile Target target;
    private boolean resp3;

    /** The commands that the connection still needs, in order. */
    private List<Request> owed = new ArrayList<>();
    /** Why the server will not accept the first of them. */
    private @Nullable String obstacle;
    /** Why the user's own last SELECT or login is not in force. */
    private final Map<Kind, String> unmet = new LinkedHashMap<>();

    Settings(Target target, boolean resp3, Listener listener) {
        this.target = target;
        this.resp3 = resp3;
        this.listener = listener;
    }

    Target target() {
        return target;
    }

    void moveTo(String host, int port) {
        target = target.at(host, port);
    }

    boolean areInForce() {
        return owed.isEmpty() && unmet.isEmpty();
    }

    void onConnect(Link link) throws IOException {
        obstacle = null;
        owed = target.setUpCommands();
        if (resp3) {
            owed.add(Commands.of("HELLO", "3"));
        }
        String failure = settle(link);
        if (failure != null) {
            listener.onWarning(failure);
        }
    }

    /** Lets through only what would run as asked, or what can put things right. */
    void check(Kind kind, Link link) throws IOException {
        if (areInForce() || kind == Kind.SELECT || kind == Kind.LOGIN || kind == Kind.RESET) {
            return;
        }
        if (obstacle == null) {
            settle(link);
        }
        if (obstacle != null || !unmet.isEmpty()) {
            throw new Refusal(
                    obstacle != null ? obstacle : unmet.values().iterator().next());
        }
    }

    void onAccepted(Request command, Kind kind, Reply reply) {
        target = target.after(command);
        boolean setsProtocol = kind == Kind.RESET || command.argument(0).is("HELLO");
        if (setsProtocol && (kind == Kind.RESET || command.count() > 1)) {
            resp3 = reply.type() == Reply.Type.MAP;
            onMet(Kind.HELLO);
        }
        if (kind == Kind.SELECT || kind == Kind.RESET) {
            onMet(Kind.SELECT);
        }
        if (kind == Kind.LOGIN || kind == Kind.RESET) {
            onMet(Kind.LOGIN);
        }
    }

    void onUnmet(Kind kind, String reason) {
        unmet.put(kind, reason);
    }

    private void onMet(Kind kind) {
        unmet.remove(kind);
        owed.removeIf(command -> Kind.of(command) == kind);
        obstacle = null;
    }

    /** Sends what is owed, and returns why it had to stop, if it did. */
    private @Nullable String settle(Link link) throws IOException {
        while (!owed.isEmpty()) {
            Request command = owed.get(0);
            Reply reply = link.call(command);
            if (reply.isError("NOAUTH")) {
                return Commands.failed(command, reply); // No obstacle: the server runs nothing before a login.
            } else if (reply.isError() && Kind.of(command) != Kind.HELLO) {
                obstacle = Kind.of(command) == Kind.LOGIN
                        ? "the login failed. AUTH first."
                        : "database " + target.database() + " could not be selected. SELECT another first.";
                return Commands.failed(command, reply);
            } else if (reply.isError()) {
                listener.onWarning(Commands.failed(command, reply));
            }
            owed.remove(0);
        }
        return null;
    }
}
