package dev.kermes.shell.pipe;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.CommandKind;
import dev.kermes.shell.client.Requests;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sorts the input of a cluster into transactions, commands for one node, and commands for every primary. */
final class ClusterLoader implements PipeLoader {
    /** Commands without keys whose effect on one node would be a part of what was meant. */
    private static final Set<String> FOR_ALL = Set.of(
            "ACL DELUSER",
            "ACL SAVE",
            "ACL SETUSER",
            "BGREWRITEAOF",
            "BGSAVE",
            "CONFIG RESETSTAT",
            "CONFIG REWRITE",
            "CONFIG SET",
            "FLUSHALL",
            "FLUSHDB",
            "FUNCTION DELETE",
            "FUNCTION FLUSH",
            "FUNCTION LOAD",
            "FUNCTION RESTORE",
            "QUIT",
            "SAVE",
            "SCRIPT FLUSH",
            "SCRIPT LOAD",
            "WAIT",
            "WAITAOF");

    private final PipeRouter router;
    private final KeyFinder finder;
    private @Nullable PipeRequest transaction;

    ClusterLoader(PipeRouter router) {
        this.router = router;
        this.finder = new KeyFinder(router::ask);
    }

    @Override
    public void send(Request given, long place) {
        Request command = given.copy();
        CommandKind kind = CommandKind.of(command);
        if (kind == CommandKind.MUTE) {
            return;
        }
        PipeLoader.requireLoadable(command, kind, transaction != null, place);
        if (kind == CommandKind.WATCH) {
            throw PipeLoader.stop(place, "-c --pipe cannot run WATCH, which a redirect would leave behind");
        }
        List<Slice> keys = finder.keys(command);
        boolean setsState = kind == CommandKind.LOGIN || kind == CommandKind.RESET || kind == CommandKind.SELECT;
        boolean isForAll = setsState || ((keys == null || keys.isEmpty()) && isForAll(command));
        PipeRequest request = transaction == null ? new PipeRequest() : transaction;
        request.add(command, place, keys == null ? List.of() : keys);
        if (transaction != null) {
            if (isForAll && !router.isInForce(command)) {
                throw PipeLoader.stop(
                        place, "a transaction runs on one node, and " + Requests.word(command, 0) + " is for all");
            } else if (kind == CommandKind.EXEC || kind == CommandKind.DISCARD) {
                transaction = null;
                router.add(request);
            }
        } else if (kind == CommandKind.MULTI) {
            transaction = request;
        } else if (isForAll) {
            router.broadcast(request, setsState);
        } else if (keys == null) {
            // It could touch any key, so nothing may overtake it or be overtaken.
            router.drain();
            router.add(request);
            router.drain();
        } else {
            router.add(request);
        }
    }

    @Override
    public void onPause(boolean idle) {
        if (idle) {
            router.drain();
        }
    }

    @Override
    public long openTransaction() {
        return transaction == null ? 0 : transaction.place(0);
    }

    @Override
    public void finish() {
        router.drain();
    }

    private static boolean isForAll(Request command) {
        String name = Requests.word(command, 0);
        return FOR_ALL.contains(name) || FOR_ALL.contains(name + " " + Requests.word(command, 1));
    }
}
