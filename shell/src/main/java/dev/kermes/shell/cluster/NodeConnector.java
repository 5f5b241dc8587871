package dev.kermes.shell.cluster;

import static dev.kermes.shell.io.Threads.SECOND_NS;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.ServerConnection;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Threads;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.ShellOption;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** How every node is reached: with which login and TLS, and with which time limits. */
final class NodeConnector {
    private static final int USUAL_CONTACT_MS = 10_000;
    private static final long POLL_NS = SECOND_NS / 20;

    private final Target target;
    private final int migrateMs;

    NodeConnector(Target target, CliArguments arguments) {
        this.target = target;
        this.migrateMs = (int) arguments.integer(ShellOption.CLUSTER_TIMEOUT, 60_000, 1, Integer.MAX_VALUE);
    }

    @Nullable
    Request login() {
        return target.login();
    }

    /** The limit on connecting to a node, and on its first answers. */
    int contactMs() {
        return target.endpoint().timeoutMs() == 0
                ? USUAL_CONTACT_MS
                : target.endpoint().timeoutMs();
    }

    /** The command that has a server send keys to a node. */
    Request migrate(HostPort to, List<Reply> keys, List<String> flags) {
        List<Object> words = new ArrayList<>(List.of("MIGRATE", to.host(), to.port(), "", 0, migrateMs));
        words.addAll(flags);
        Request login = login();
        for (int i = 0; login != null && i < login.count(); i++) {
            words.add(i == 0 && login.count() == 3 ? "AUTH2" : login.argument(i).toString());
        }
        words.add("KEYS");
        keys.forEach(key -> words.add(key.string()));
        return AdminConnection.command(words.toArray());
    }

    /** The limit on any other wait. It is the longest, so that a MIGRATE that times out can say so. */
    long waitLimitMs() {
        return (long) migrateMs + contactMs();
    }

    /** A connection that has not logged in. */
    ServerConnection connect(HostPort address) throws IOException {
        return target.endpoint()
                .at(address.host(), address.port())
                .withTimeout(contactMs() * 1_000_000L)
                .connect();
    }

    /** The host as a number, which is all that CLUSTER MEET takes. */
    String ip(HostPort address) {
        try {
            InetAddress[] all = InetAddress.getAllByName(address.host());
            return Arrays.stream(all)
                    .filter(ip ->
                            ip instanceof Inet6Address == target.endpoint().preferIpv6())
                    .findFirst()
                    .orElse(all[0])
                    .getHostAddress();
        } catch (UnknownHostException e) {
            throw new Failure("Unknown host " + address.host());
        }
    }

    /** Waits until there is no obstacle, or gives up and names the last one. */
    void await(String what, Supplier<@Nullable String> obstacle) {
        long startNs = System.nanoTime();
        for (String found = obstacle.get(); found != null; found = obstacle.get()) {
            if ((System.nanoTime() - startNs) / 1_000_000 > waitLimitMs()) {
                throw new Failure("Gave up after " + seconds(waitLimitMs()) + " of waiting for " + what + ": " + found);
            }
            Threads.sleep(POLL_NS);
        }
    }

    static String seconds(long durationMs) {
        return BigDecimal.valueOf(durationMs, 3).stripTrailingZeros().toPlainString() + " s";
    }
}
