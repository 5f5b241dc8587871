package dev.kermes.shell.pipe;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.Commands;
import dev.kermes.shell.client.Kind;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sorts the input of a cluster into transactions, commands for one node, and commands for every primary. */
final class ClusterLoader implements Loader {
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

    private final Router router;
    private final KeyFinder finder;
    private @Nullable Unit transaction;

    ClusterLoader(Router router) {
        this.router = router;
        this.finder = new KeyFinder(router::ask);
    }

    @Override
    public void send(Request given, long place) {
        Request command = given.copy();
        Kind kind = Kind.of(command);
        if (kind == Kind.MUTE) {
            return;
        }
        Loader.requireLoadable(command, kind, transaction != null, place);
        if (kind == Kind.WATCH) {
            throw Loader.stop(place, "-c --pipe cannot run WATCH, which a redirect would leave behind");
        }
        List<Slice> keys = finder.keys(command);
        boolean setsState = kind == Kind.LOGIN || kind == Kind.RESET || kind == Kind.SELECT;
        boolean isForAll = setsState || ((keys == null || keys.isEmpty()) && isForAll(command));
        Unit unit = transaction == null ? new Unit() : transaction;
        unit.add(command, place, keys == null ? List.of() : keys);
        if (transaction != null) {
            if (isForAll && !router.isInForce(command)) {
                throw Loader.stop(
                        place, "a transaction runs on one node, and " + Commands.word(command, 0) + " is for all");
            } else if (kind == Kind.EXEC || kind == Kind.DISCARD) {
                transaction = null;
                router.add(unit);
            }
        } else if (kind == Kind.MULTI) {
            transaction = unit;
        } else if (isForAll) {
            router.broadcast(unit, setsState);
        } else if (keys == null) {
            // It could touch any key, so nothing may overtake it or be overtaken.
            router.drain();
            router.add(unit);
            router.drain();
        } else {
            router.add(unit);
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

    @Override
    public long replies() {
        return router.replies();
    }

    @Override
    public long errors() {
        return router.errors();
    }

    private static boolean isForAll(Request command) {
        String name = Commands.word(command, 0);
        return FOR_ALL.contains(name) || FOR_ALL.contains(name + " " + Commands.word(command, 1));
    }
}
