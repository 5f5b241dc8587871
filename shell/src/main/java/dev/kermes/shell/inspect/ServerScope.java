package dev.kermes.shell.inspect;

import dev.kermes.shell.client.ServerConnection;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.cluster.Primaries;
import dev.kermes.shell.cluster.PrimaryNode;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.CliOption;
import dev.kermes.shell.options.ShellOption;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The servers that a look at the whole data set covers: one, or with -c the primaries of its cluster.
 *
 * @param cluster null for one server
 */
public record ServerScope(Target entry, @Nullable Primaries cluster) {
    /** Warns if that is one node of a cluster. */
    public static ServerScope of(CliOption mode, CliArguments arguments, Target target, Stdio stdio)
            throws IOException {
        boolean isNode = false;
        try (ServerConnection connection = target.open()) {
            try {
                isNode = Primaries.isNode(connection);
            } catch (IOException e) {
                // Some proxies hang up on a command that they lack.
                if (arguments.has(ShellOption.CLUSTER)) {
                    throw e;
                }
            }
        }
        if (isNode && arguments.has(ShellOption.CLUSTER)) {
            return new ServerScope(
                    target,
                    mode == ShellOption.STAT
                            ? Primaries.findWhileMoving(target, arguments)
                            : Primaries.find(target, arguments));
        } else if (isNode) {
            stdio.warn("Warning: " + mode.label() + " sees only one node of a cluster, " + target.endpoint()
                    + ". Add -c to cover the whole cluster.");
        }
        return new ServerScope(target, null);
    }

    /** In the order in which to read them. */
    List<PrimaryNode> servers() throws IOException {
        return cluster == null
                ? List.of(PrimaryNode.alone(entry))
                : cluster.inReadingOrder().stream().flatMap(List::stream).toList();
    }

    /** Says which node failed, if there are several. */
    IOException blame(PrimaryNode server, IOException cause) {
        return cluster == null ? cause : new IOException(server + ": " + Failure.reason(cause), cause);
    }
}
