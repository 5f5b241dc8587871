package dev.kermes.server.net;

import dev.kermes.protocol.resp.ProtocolException;
import dev.kermes.protocol.resp.Request;
import dev.kermes.protocol.resp.RequestParser;
import dev.kermes.server.commands.Lookahead;
import dev.kermes.server.keyspace.Prefetcher;
import java.util.List;

/** The look ahead at clients' requests, which all clients share. */
final class Batch extends Lookahead {
    private static final int SMALL_BYTES = 512;

    private final RequestParser peeker = new RequestParser();

    Batch(Prefetcher prefetcher) {
        super(prefetcher);
    }

    int fill(RequestParser parser, Inbox inbox, int database) throws ProtocolException {
        return fill(parser, inbox.bytes, inbox.start, inbox.end, database);
    }

    /** Fetches the keys of clients that send one small request at a time, which make a batch only together. */
    void fetchAcross(List<Connection> connections) {
        int count = 0;
        for (int i = 0; i < connections.size(); i++) {
            Connection connection = connections.get(i);
            if (peek(connection.inbox, requests[count])) {
                announce(requests[count++], connection.session.database());
            }
            if (count == requests.length) {
                prefetcher.fetch();
                count = 0;
            }
        }
        prefetcher.fetch();
    }

    private boolean peek(Inbox inbox, Request request) {
        peeker.reset();
        try {
            return inbox.size() <= SMALL_BYTES
                    && peeker.parse(inbox.bytes, inbox.start, inbox.end, request) == inbox.end;
        } catch (ProtocolException laterReported) {
            return false;
        }
    }
}
