package dev.kermes.raft;

import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.Flag;
import dev.kermes.protocol.resp.ProtocolException;
import dev.kermes.protocol.resp.Request;
import dev.kermes.protocol.resp.RequestParser;
import dev.kermes.server.command.Args;
import dev.kermes.server.consensus.Consensus;
import dev.kermes.server.dispatch.PrimaryCalls;
import dev.kermes.server.dispatch.RequestBatch;
import dev.kermes.server.keyspace.ErrorReply;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.keyspace.Prefetcher;
import dev.kermes.server.session.ClientLink;
import dev.kermes.server.session.Session;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Runs a committed batch on a follower, as one step that no client can see the middle of. */
final class BatchRunner {
    private static final ClientLink FROM_THE_LEADER = new ClientLink() {
        @Override
        public boolean isPrimary() {
            return true;
        }
    };

    private final Consensus.Dependencies server;
    private final Keyspace keys;
    private final PrimaryCalls calls;
    private final RequestBatch requests;
    private final RequestParser parser = new RequestParser();
    private @Nullable Session session;

    BatchRunner(Consensus.Dependencies server) {
        this.server = server;
        keys = server.keys();
        calls = server.primaryCalls();
        requests = new RequestBatch(new Prefetcher(keys));
        parser.setMaxBulkBytes(Integer.MAX_VALUE);
    }

    /** Throws if the data is not the leader's afterwards. */
    void run(byte[] batch) throws IOException {
        if (session == null) {
            session = server.sessions().openForPrimary(FROM_THE_LEADER, 0);
        }
        keys.context().advanceTime();
        keys.effects().beginTransaction();
        try {
            for (int at = 0; at < batch.length; ) {
                int count = requests.fill(parser, batch, at, batch.length, session.database());
                if (count == 0) {
                    throw new IOException("it ends in the middle of a command");
                }
                for (int i = 0; i < count; at = requests.ends[i++]) {
                    run(session, requests.specs[i], requests.requests[i], i > 0);
                }
            }
        } catch (ProtocolException e) {
            throw new IOException("it is malformed: " + e.reason(), e);
        } finally {
            keys.effects().endTransaction();
            requests.clear();
            calls.forgetRequest();
        }
    }

    /** A leader lists no client for the stream. */
    void close() {
        if (session != null) {
            server.sessions().close(session);
            session = null;
        }
    }

    private void run(Session stream, @Nullable CommandSpec spec, Request request, boolean follows) throws IOException {
        if (spec != null && spec.has(Flag.PUBSUB) && keys.context().isLoading()) {
            return; // Subscribers have had this message before.
        }
        ErrorReply error = spec == null ? new ErrorReply("ERR unknown command") : calls.refusal(stream, spec, request);
        if (spec != null && error == null) {
            error = calls.run(stream, spec, request, follows);
        }
        if (error != null) {
            throw new IOException("'" + Args.excerpt(request.argument(0)) + "' failed: "
                    + server.log().userData(error.text()));
        }
    }
}
