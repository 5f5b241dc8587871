package dev.kermes.protocol.catalogue;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.kermes.protocol.Resources;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Request;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every command that the server has. Each is described once, in the text file of its group. */
public final class Catalogue {
    private static final List<String> GROUPS = List.of(
            "array", //
            "bf",
            "bitmap",
            "cf",
            "cluster",
            "cms",
            "connection",
            "generic",
            "geo",
            "hash",
            "hyperloglog",
            "json",
            "list",
            "pubsub",
            "raft",
            "scripting",
            "sentinel",
            "server",
            "set",
            "sorted-set",
            "stream",
            "string",
            "tdigest",
            "testmode",
            "timeseries",
            "topk",
            "transactions",
            "vectorset");
    private static final int SLOTS = 2048;
    private static final Catalogue STANDARD = new Catalogue();

    private final List<CommandSpec> all;
    private final @Nullable CommandSpec[] byName = new CommandSpec[SLOTS];

    public static Catalogue standard() {
        return STANDARD;
    }

    private Catalogue() {
        List<CommandSpec> commands = new ArrayList<>();
        for (String group : GROUPS) {
            GroupFile.read(group, new String(Resources.read(Catalogue.class, group + ".txt"), US_ASCII), commands);
        }
        all = List.copyOf(commands);
        for (CommandSpec command : all) {
            if (!command.isSubcommand()) {
                int slot = home(Slice.of(command.name()));
                while (byName[slot] != null) {
                    slot = (slot + 1) % SLOTS;
                }
                byName[slot] = command;
            }
        }
    }

    /** Commands and subcommands, in the order of their ids. */
    public List<CommandSpec> all() {
        return all;
    }

    /** Finds a top-level command by its name, in any letter case. */
    public @Nullable CommandSpec find(Slice name) {
        for (int slot = home(name); ; slot = (slot + 1) % SLOTS) {
            CommandSpec command = byName[slot];
            if (command == null || name.is(command.name())) {
                return command;
            }
        }
    }

    /** Finds the command or subcommand that a request names, using {@code view} for its arguments. */
    public @Nullable CommandSpec find(Request request, Slice view) {
        CommandSpec command = find(request.argument(0, view));
        return command != null && command.hasSubcommands() && request.count() > 1
                ? command.subcommand(request.argument(1, view))
                : command;
    }

    private static int home(Slice name) {
        int hash = 0;
        for (int i = Math.min(name.length(), 16) - 1; i >= 0; i--) {
            hash = 31 * hash + (name.at(i) | 0x20);
        }
        return hash & (SLOTS - 1);
    }
}
