package dev.kermes.server.dispatch;

import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.keyspace.ErrorReply;
import dev.kermes.server.session.Session;
import org.jspecify.annotations.Nullable;

/** For tests: sees each client's request before {@link Admission} does. */
public interface Interceptor {
    /** Returns an error to give in place of running it, or null. {@code spec} is null for an unknown command. */
    @Nullable
    ErrorReply onRequest(Session session, @Nullable CommandSpec spec, Request request);

    /** The session's last request could not run yet, and will be offered again. */
    void onPostponed(Session session);
}
