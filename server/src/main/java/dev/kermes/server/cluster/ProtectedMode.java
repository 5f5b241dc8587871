package dev.kermes.server.cluster;

import dev.kermes.server.config.Config;
import dev.kermes.server.log.Log;
import dev.kermes.server.net.PeerConnection;
import dev.kermes.server.session.User;
import dev.kermes.server.session.Users;
import java.util.concurrent.TimeUnit;

/** Keeps other machines off the bus for as long as it keeps their clients out. Whoever joins can take the slots. */
final class ProtectedMode {
    private final Config config;
    private final Users users;
    private final Log log;

    /** A node that is refused tries again ten times a second. */
    private long quietUntilNs = System.nanoTime();

    ProtectedMode(Config config, Users users, Log log) {
        this.config = config;
        this.users = users;
        this.log = log;
    }

    /** Closes a connection that has come in and is not let in. */
    boolean admits(PeerConnection connection) {
        User anyone = users.defaultUser();
        if (connection.isLoopback() || !config.protectedMode.get() || !anyone.isEnabled() || anyone.needsPassword()) {
            return true;
        }
        if (connection.isConnected() && System.nanoTime() - quietUntilNs >= 0) {
            quietUntilNs = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
            log.warning(
                    "Refusing the cluster link from " + connection.address() + ": Kermes is running in protected mode,"
                            + " because it has no password. Set requirepass, or if the network is trusted, protected-mode no.");
        }
        connection.close();
        return false;
    }
}
