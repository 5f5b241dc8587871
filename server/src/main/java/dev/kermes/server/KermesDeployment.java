package dev.kermes.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.Slice;
import dev.kermes.server.testing.CommandFailure;
import dev.kermes.server.testing.CommandRecord;
import dev.kermes.server.testing.Faults;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;

/**
 * What a {@link KermesServer} and a {@link KermesTopology} have in common: an address for clients, a clock, faults, and a
 * record of commands. On a topology, each method acts on all the servers that keep data. Any thread may call them.
 *
 * <p>A fault has taken effect when its method returns, and lasts until {@link #heal}, also across a restart. Delays,
 * failures and the record concern only the application's connections, and not those of replicas or sentinels.
 */
public abstract sealed class KermesDeployment implements AutoCloseable permits KermesServer, KermesTopology {
    final DeploymentContext context;

    KermesDeployment(DeploymentContext context) {
        this.context = context;
    }

    /** The servers that the methods here act on. */
    abstract List<KermesServer> targets();

    /**
     * Returns a URI with the password, such as {@code redis://127.0.0.1:41237}. With TLS the scheme is {@code rediss}. A
     * topology gives that of its first primary, or with sentinels Lettuce's form, {@code redis-sentinel://...#mymaster}.
     */
    public abstract String uri();

    /** Returns the password that clients need, if there is one. */
    public Optional<String> password() {
        return Optional.of(context.password).filter(password -> !password.isEmpty());
    }

    /** Returns the PEM file of the certificate that {@link KermesServer.Builder#tls} has made, or nothing without that. */
    public Optional<Path> certificate() {
        return Optional.ofNullable(context.certificate);
    }

    /**
     * Returns a context for clients, which trusts the {@link #certificate} and presents it too if asked.
     *
     * @throws IllegalStateException without {@link KermesServer.Builder#tls}
     */
    public SSLContext sslContext() {
        return context.sslContext();
    }

    /**
     * Moves the clock on, which all servers of a topology share. When this returns, keys that were due have expired, their
     * notifications are on the way, and blocked commands whose time was up have been answered. As in Redis, a key lives
     * through its last millisecond, so moving a frozen clock by exactly its TTL leaves it alive.
     *
     * @throws IllegalArgumentException if the duration is negative
     */
    public void advanceClock(Duration duration) {
        context.requireOpen();
        context.clock.advance(duration);
        context.servers.forEach(server -> server.ifRunning(running -> {}));
    }

    /** Closes every connection, as a network fault would. New connections are accepted. */
    public void dropConnections() {
        context.requireOpen();
        targets().forEach(server -> server.ifRunning(running -> running.loop.dropConnections()));
    }

    /**
     * Has each reply and message leave so much later, in real time. Commands still run at once.
     *
     * @throws IllegalArgumentException if the duration is negative
     */
    public void delayReplies(Duration delay) {
        if (delay.isNegative()) {
            throw new IllegalArgumentException("A delay cannot be negative: " + delay);
        }
        change(faults -> faults.delayReplies(TimeUnit.NANOSECONDS.convert(delay)));
    }

    /** Holds back all replies, so that clients time out. Commands still run, and {@link #heal} lets their replies go. */
    public void blackHoleReplies() {
        change(faults -> faults.delayReplies(Faults.FOREVER_NS));
    }

    /**
     * Has the next matching command get an error and not run. Each call adds one failure.
     *
     * @param pattern a command's name and then globs for its first arguments, as in {@code "GET cart:*"}, or {@code "*"}
     * @param error the code and the message, as in {@code "LOADING Redis is loading the dataset in memory"}
     * @throws IllegalArgumentException if the pattern names no command
     */
    public void failNext(String pattern, String error) {
        CommandFailure failure = new CommandFailure(Slice.of(pattern.getBytes(UTF_8)), Slice.of(error.getBytes(UTF_8)));
        change(faults -> faults.failNext(failure));
    }

    /** Ends delays and black holes, restores cut links, and forgets unused failures. A stopped server stays stopped. */
    public abstract void heal();

    /** Starts a new, empty record for {@link #commands}. */
    public void recordCommands() {
        change(faults -> faults.setRecord(new CommandRecord()));
    }

    /**
     * Returns the commands that clients have sent since {@link #recordCommands}, such as {@code SET greeting "good day"},
     * also those that were refused. A server keeps its last 100,000, or fewer if they have more than 32 MB.
     *
     * @throws IllegalStateException if no record was started
     */
    public List<String> commands() {
        List<CommandRecord> records = targets().stream()
                .map(server -> server.faults.record())
                .filter(Objects::nonNull)
                .toList();
        if (records.isEmpty()) {
            throw new IllegalStateException("No commands are recorded. Call recordCommands() first");
        }
        return CommandRecord.merge(records);
    }

    /**
     * Prepares for the next test: heals, starts what is stopped, ends the record, removes all keys and loads the seed again.
     * Connections, settings, roles and the clock stay as they are.
     *
     * @throws IllegalStateException on one server of a topology, which can only be reset as a whole
     */
    public abstract void reset();

    /** Stops the servers, and returns when their threads, memory, ports and temporary files are free. */
    @Override
    public abstract void close();

    void change(Consumer<Faults> change) {
        context.requireOpen();
        targets().forEach(server -> server.changeFaults(change));
    }
}
