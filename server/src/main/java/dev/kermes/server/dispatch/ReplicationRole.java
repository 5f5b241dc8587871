package dev.kermes.server.dispatch;

import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.log.Log;
import dev.kermes.server.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Whether this server is a primary or a replica, and what that means for its clients. */
public final class ReplicationRole {
    static final String STALE = "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.";

    private final Config config;
    private final Keyspace keys;
    private final Log log;
    private final List<Runnable> listeners = new ArrayList<>();
    private Supplier<@Nullable String> primaryAddress;
    private boolean cutOff;

    public ReplicationRole(Config config, Keyspace keys, Log log) {
        this.config = config;
        this.keys = keys;
        this.log = log;
        primaryAddress = () -> config.replicaof.get().replace(' ', ':');
    }

    public boolean isReplica() {
        return keys.context().isReplica();
    }

    /** A replica starts with its link down. */
    public void setReplica(boolean replica) {
        cutOff = replica;
        if (replica != isReplica()) {
            keys.context().setReplica(replica);
            log.setRole(replica ? 'S' : 'M');
            listeners.forEach(Runnable::run);
        }
    }

    public void setLinkUp(boolean up) {
        cutOff = isReplica() && !up;
    }

    /** For a server whose primary is not that of {@code replicaof}. It gives host:port, or null if none is known. */
    public void findPrimaryWith(Supplier<@Nullable String> address) {
        primaryAddress = address;
    }

    public void onChange(Runnable listener) {
        listeners.add(listener);
    }

    /** Whether clients must not read the data, since the primary may have changed it. */
    boolean isStale() {
        return cutOff && !config.replicaServeStaleData.get();
    }

    private boolean isReadOnly() {
        return isReplica() && config.replicaReadOnly.get();
    }

    /** Refuses a script that may not start. Only one with a shebang, or a function, has {@code declared} its flags. */
    void admitScript(boolean declared, boolean writes, boolean allowsStale) {
        if (writes && isReadOnly()) {
            throw new CommandException("READONLY Can not run script with write flag on readonly replica");
        }
        if (isStale() && !allowsStale) {
            throw new CommandException(
                    declared
                            ? "MASTERDOWN Link with MASTER is down, replica-serve-stale-data is set to 'no' and"
                                    + " 'allow-stale' flag is not set on the script."
                            : STALE);
        }
    }

    /** The error that sends a client to the primary, if this is a replica outside a cluster and it can follow one. */
    public @Nullable String redirection(Session session) {
        String address =
                session.followsRedirects && isReplica() && !config.clusterEnabled.get() ? primaryAddress.get() : null;
        return address == null ? null : "REDIRECT " + address;
    }

    /** The error for a client's write, or null. */
    @Nullable
    String writeError() {
        return isReadOnly() ? "READONLY You can't write against a read only replica." : isStale() ? STALE : null;
    }
}
