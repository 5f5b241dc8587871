package dev.kermes.server;

import dev.kermes.server.config.Config;
import dev.kermes.server.config.ShutdownOptions;
import dev.kermes.server.dispatch.Storage;
import dev.kermes.server.keyspace.Upkeep;
import dev.kermes.server.net.EventLoop;
import dev.kermes.server.sentinel.SentinelMode;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Builds, starts and stops the parts of a sentinel. It has no data, and so no files, replication or scripts. */
final class SentinelServer implements Mode {
    /** No command of a sentinel writes. */
    private static final class NoStorage implements Storage {
        @Override
        public @Nullable String writeError() {
            return null;
        }

        @Override
        public boolean flush() {
            return true;
        }

        @Override
        public boolean isDurable(long position) {
            return false;
        }

        @Override
        public void syncSoon() {}
    }

    private final SentinelMode sentinel;

    SentinelServer(Config config, Host host, CommandPath path, EventLoop loop) {
        Runnable crash = host.ownsJvm() ? () -> Runtime.getRuntime().halt(99) : loop::stop;
        var parts = new SentinelMode.Loop(loop.dialer(), loop, loop::port, loop::stop, crash);
        sentinel = new SentinelMode(config, path.pubSub, parts, host.linkClock(), host.log());
        sentinel.register(path.handlers, path.info, path.blocking);
        path.attachments.attach(new NoStorage(), null);
    }

    @Override
    public boolean start() {
        sentinel.start();
        return true;
    }

    @Override
    public List<Upkeep> upkeep() {
        return List.of(sentinel);
    }

    @Override
    public void requestShutdown(Supplier<ShutdownOptions> options) {
        sentinel.shutDown();
    }

    @Override
    public void close() {
        sentinel.close();
    }
}
