package dev.kermes.server.command;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.Flag;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.Repeated;
import dev.kermes.server.session.Command;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What {@code rename-command} has made of the commands' names. A request is put under the real name as it comes in, so
 * a new name, which may be a secret, reaches no AOF or log.
 */
public final class CommandNames {
    private static final Set<String> OF_A_SENTINEL = Set.of(
            "ACL",
            "AUTH",
            "CLIENT",
            "COMMAND",
            "HELLO",
            "INFO",
            "PING",
            "PSUBSCRIBE",
            "PUBLISH",
            "PUNSUBSCRIBE",
            "ROLE",
            "SENTINEL",
            "SHUTDOWN",
            "SUBSCRIBE",
            "UNSUBSCRIBE");

    private final boolean isSentinel;
    private final boolean isRaftMember;
    private final Catalogue catalogue = Catalogue.standard();

    /** By id: whether the real name no longer calls the command. Subcommands go with their parent. */
    private final boolean[] moved = new boolean[catalogue.all().size()];

    /** By new name, in lower case. */
    private final Map<String, CommandSpec> renamed = new HashMap<>();

    private int longestName;

    /** Each line sees the names as the lines before have left them. */
    public CommandNames(Config config) {
        isSentinel = config.isSentinel();
        isRaftMember = config.isRaftMember();
        catalogue.all().forEach(spec -> moved[spec.id()] = !exists(spec));
        for (Repeated.Line line : config.renameCommand.lines()) {
            String from = line.words().get(0).toLowerCase(Locale.ROOT);
            String to = line.words().get(1).toLowerCase(Locale.ROOT);
            CommandSpec spec = find(Slice.of(from));
            if (spec == null) {
                throw line.refusal("No such command in rename-command");
            }
            renamed.remove(from);
            moved[spec.id()] = true;
            spec.subcommands().forEach(subcommand -> moved[subcommand.id()] = true);
            if (find(Slice.of(to)) != null) {
                throw line.refusal("Target command name already exists");
            }
            if (!to.isEmpty()) {
                renamed.put(to, spec);
                longestName = Math.max(longestName, to.length());
            }
        }
    }

    /** Whether the server has the command, under any name. A sentinel has its own, and few of the others. */
    public boolean exists(CommandSpec spec) {
        if (!isSentinel) {
            return isRaftMember || !Set.of("sentinel", "raft").contains(spec.group());
        }
        return OF_A_SENTINEL.contains(spec.topLevel().name()) && !spec.has(Flag.NO_SENTINEL);
    }

    /** The top-level command that a client's word calls. */
    public @Nullable CommandSpec find(Slice name) {
        CommandSpec spec = catalogue.find(name);
        if (spec != null && !isMoved(spec)) {
            return spec;
        }
        return name.length() > longestName ? null : renamed.get(name.toString().toLowerCase(Locale.ROOT));
    }

    /** A client's request under the command's real name, or null if it calls no command or subcommand. */
    public @Nullable Command resolve(Request request) {
        CommandSpec named = find(request.argument(0));
        if (named == null) {
            return null;
        }
        Request real = isMoved(named) ? underRealName(named, request) : request;
        CommandSpec spec = catalogue.find(real, new Slice());
        return spec == null || !exists(spec) ? null : new Command(spec, real);
    }

    /** Whether its real name now calls nothing, or another command. */
    public boolean isMoved(CommandSpec spec) {
        return moved[spec.id()];
    }

    private static Request underRealName(CommandSpec spec, Request request) {
        List<byte[]> words = new ArrayList<>(List.of(Slice.of(spec.name()).toBytes()));
        for (int i = 1; i < request.count(); i++) {
            words.add(request.argument(i).toBytes());
        }
        return Request.of(words);
    }

    /** The error for a request that names no command. */
    public String unknown(Request request) {
        CommandSpec parent = find(request.argument(0));
        if (parent != null) {
            return "ERR unknown subcommand '" + Args.excerpt(request.argument(1)) + "'. Try " + parent.name()
                    + " HELP.";
        }
        StringBuilder shown = new StringBuilder();
        for (int i = 1; i < request.count() && shown.length() < 128; i++) {
            Slice word = request.argument(i);
            Slice start = word.part(0, Math.min(word.length(), 128 - shown.length()));
            shown.append('\'').append(start).append("' ");
        }
        return "ERR unknown command '" + Args.excerpt(request.argument(0)) + "', with args beginning with: " + shown;
    }
}
