package dev.kermes.dist.raft;

import dev.kermes.testkit.Client;
import java.io.UncheckedIOException;
import java.util.List;

/** Servers that should go on when one of them is cut off, as the fault test sees them. */
interface Deployment {
    Network network();

    /** The ports of the servers that may have data. */
    List<Integer> servers();

    /** The port of the server to which the deployment sends clients, or 0 if there is none now. */
    int leader();

    /** A Lua expression for the next fencing token. */
    String nextToken();

    /** The port that a sentinel, or a member, names. It is 0 if it names none, or does not answer at once. */
    static int askSentinel(int port) {
        try (Client client = new Client(port).setTimeoutMs(300)) {
            List<String> address = client.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "mymaster")
                    .texts();
            return address.isEmpty() ? 0 : Integer.parseInt(address.get(1));
        } catch (UncheckedIOException down) {
            return 0;
        }
    }
}
