package dev.kermes.server.migrate;

import dev.kermes.protocol.Slice;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;

/** What one call of MIGRATE asks for. */
record Migration(Target target, long database, long timeoutMs, boolean copy, boolean replace, List<Slice> keys) {
    /** A connection serves one target, so a call never gains the rights of another. {@code auth} is a command, or empty. */
    record Target(String host, int port, List<Slice> auth) {}

    private static final long DEFAULT_TIMEOUT_MS = 1000;

    static Migration parse(Args args) {
        boolean copy = false;
        boolean replace = false;
        List<Slice> auth = new ArrayList<>();
        List<Slice> keys = List.of(args.get(3));
        for (int i = 6; i < args.count(); i++) {
            int secrets = args.is(i, "AUTH") ? 1 : args.is(i, "AUTH2") ? 2 : 0;
            if (args.is(i, "COPY")) {
                copy = true;
            } else if (args.is(i, "REPLACE")) {
                replace = true;
            } else if (secrets > 0 && i + secrets < args.count()) {
                auth = new ArrayList<>(List.of(Slice.of("AUTH")));
                auth.addAll(args.range(i + 1, i + 1 + secrets).stream()
                        .map(Slice::copy)
                        .toList());
                i += secrets;
            } else if (!args.is(i, "KEYS")) {
                throw CommandException.syntax();
            } else if (args.get(3).length() > 0) {
                throw new CommandException(
                        "ERR When using MIGRATE KEYS option, the key argument must be set to the empty string");
            } else {
                keys = List.copyOf(new LinkedHashSet<>(args.from(i + 1)));
                break;
            }
        }
        long timeoutMs = args.integer(5);
        long database = args.integer(4);
        int port = (int) args.integer(2, 1, 65_535, "ERR Invalid port");
        return new Migration(
                new Target(args.text(1), port, auth),
                database,
                timeoutMs > 0 ? Math.min(timeoutMs, Integer.MAX_VALUE) : DEFAULT_TIMEOUT_MS,
                copy,
                replace,
                keys);
    }
}
