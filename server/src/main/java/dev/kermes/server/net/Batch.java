package dev.kermes.server.net;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.resp.ProtocolException;
import dev.kermes.protocol.resp.Request;
import dev.kermes.protocol.resp.RequestParser;
import dev.kermes.server.keyspace.Prefetcher;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The next few requests of one client, parsed ahead so that their keys can be fetched from memory together. */
final class Batch {
    private static final int SMALL_BYTES = 512;

    final Request[] requests = new Request[Prefetcher.BATCH];
    final @Nullable CommandSpec[] specs = new CommandSpec[Prefetcher.BATCH];

    /** Where each request ends in the inbox. */
    final int[] ends = new int[Prefetcher.BATCH];

    private final Catalogue catalogue = Catalogue.standard();
    private final Prefetcher prefetcher;
    private final RequestParser peeker = new RequestParser();
    private final Slice view = new Slice();
    private @Nullable CommandSpec last;

    Batch(Prefetcher prefetcher) {
        this.prefetcher = prefetcher;
        for (int i = 0; i < requests.length; i++) {
            requests[i] = new Request();
        }
    }

    /** Returns how many whole requests it found. A malformed one is reported only when it is the first. */
    int fill(RequestParser parser, Inbox inbox, int database) throws ProtocolException {
        int count = 0;
        try {
            for (int at = inbox.start; count < requests.length; count++) {
                Request request = requests[count];
                at = parser.parse(inbox.bytes, at, inbox.end, request);
                if (at == RequestParser.INCOMPLETE) {
                    break;
                }
                ends[count] = at;
                specs[count] = announce(request, database);
            }
        } catch (ProtocolException e) {
            if (count == 0) {
                throw e;
            }
            parser.reset();
        }
        prefetcher.fetch();
        return count;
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

    private @Nullable CommandSpec announce(Request request, int database) {
        CommandSpec spec = request.count() == 0 ? null : lookUp(request);
        if (spec != null && spec.startsWithKey() && request.count() > 1) {
            prefetcher.add(database, request);
        }
        return spec;
    }

    private @Nullable CommandSpec lookUp(Request request) {
        // Most requests name the same command as the one before.
        if (last == null
                || last.hasSubcommands()
                || last.isSubcommand()
                || !request.argument(0, view).is(last.name())) {
            last = catalogue.find(request, view);
        }
        return last;
    }

    /** Lets go of the memory of large requests. */
    void clear() {
        for (Request request : requests) {
            request.clear();
        }
        requests[0].encoded(view);
    }
}
