package dev.kermes.server.testing;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.resp.ProtocolException;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.ReplyParser;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.dispatch.Dispatcher;
import dev.kermes.server.session.ClientLink;
import dev.kermes.server.session.Session;
import dev.kermes.server.session.Sessions;
import dev.kermes.server.session.User;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a row of commands as one client with all rights, which needs no socket, password or certificate. */
public final class LocalClient implements ClientLink {
    private final List<Request> requests;
    private final List<Reply> replies = new ArrayList<>();
    private @Nullable Session session;
    private int sent;

    public LocalClient(List<Request> requests) {
        this.requests = requests;
    }

    /** Runs as many as can run now. Call it on the server's thread, between commands, until it {@link #isDone}. */
    public void advance(Sessions sessions, Dispatcher dispatcher) {
        if (session == null) {
            session = sessions.open(this);
            session.logIn(User.SYSTEM);
        }
        while (!isDone() && !session.isBlocked()) {
            if (sent == replies.size()) {
                Request request = requests.get(sent).copy();
                if (!dispatcher.execute(session, request, Catalogue.standard().find(request, new Slice()), false)) {
                    return;
                }
                sent++;
            } else if (!takeReply(session)) {
                return;
            }
        }
        if (isDone()) {
            close(sessions);
        }
    }

    /** For one that is given up. */
    public void close(Sessions sessions) {
        if (session != null) {
            sessions.close(session);
        }
    }

    public boolean isDone() {
        return replies.size() == requests.size();
    }

    /** Those that have come so far. */
    public List<Reply> replies() {
        return replies;
    }

    private boolean takeReply(Session from) {
        Slice bytes = from.output().queue().takeAll();
        try {
            Reply reply = new ReplyParser().parse(bytes.array(), bytes.offset(), bytes.offset() + bytes.length());
            return reply != null && replies.add(reply);
        } catch (ProtocolException e) {
            return false; // Too deeply nested, and the caller gives up on it as on any that does not come.
        }
    }
}
