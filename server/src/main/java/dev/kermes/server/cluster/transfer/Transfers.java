package dev.kermes.server.cluster.transfer;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.cluster.bus.ClusterNode;
import dev.kermes.server.cluster.bus.MigrationEnvironment;
import dev.kermes.server.cluster.bus.MigrationTask;
import dev.kermes.server.cluster.bus.SlotMigrations;
import dev.kermes.server.config.Config;
import dev.kermes.server.dispatch.ClientPause;
import dev.kermes.server.dispatch.PrimaryCalls;
import dev.kermes.server.dispatch.Storage;
import dev.kermes.server.keyspace.Effects;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Evictor;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.net.Dialer;
import dev.kermes.server.session.Command;
import dev.kermes.server.session.Session;
import dev.kermes.server.session.Sessions;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs this node's upload or download, and shows them the server's effects. It is all that the cluster sees of them. */
public final class Transfers implements Effects.Tap {
    /** What a transfer uses of the rest of the server. {@code functions} gives the code of each library. */
    public record Dependencies(
            Sessions sessions,
            PrimaryCalls primaryCalls,
            Evictor evictor,
            ClientPause pause,
            Dialer dialer,
            Supplier<List<Slice>> functions,
            Function<Entry, Slice> dump) {}

    /** The last command of a stream. The source has paused. */
    static final String END = "STREAM-EOF";

    /** Each end says something at least this often. */
    static final long BEAT_MS = 1000;

    private static final long MIN_PATIENCE_MS = 5000;

    private final Config config;
    private final Keyspace keys;
    private final Dependencies server;
    private final Storage storage;
    private @Nullable SlotUpload upload;
    private @Nullable SlotDownload download;

    /** Why the data is no longer what was copied, until the next step has acted on that. */
    private @Nullable String loss;

    public Transfers(Config config, Keyspace keys, Dependencies server, Storage storage) {
        this.config = config;
        this.keys = keys;
        this.server = server;
        this.storage = storage;
        server.sessions().onReset(session -> {
            if (upload != null && upload.session.equals(session)) {
                upload.fail("the connection to the target is lost");
            }
        });
    }

    static long clockMs() {
        return System.nanoTime() / 1_000_000;
    }

    /** For how long the other end may be silent. */
    static long patienceMs(Config config) {
        return Math.max(MIN_PATIENCE_MS, config.clusterNodeTimeout.get());
    }

    /** Has the session sent the slots, unless {@code start} refuses. */
    public void upload(Session session, BitSet slots, Consumer<MigrationEnvironment.Upload> start) {
        SlotUpload started = new SlotUpload(config, keys, server, session, slots);
        start.accept(started);
        upload = started;
        keys.effects().setTap(this);
    }

    public void onAck(Session session, long bytes) {
        if (upload != null && upload.session.equals(session)) {
            upload.onAck(bytes);
        }
    }

    public MigrationEnvironment.Download download(ClusterNode source, MigrationTask task, String attempt) {
        download = new SlotDownload(config, keys, server, storage, source, task, attempt);
        return download;
    }

    /** Whether {@link #mustWait} can be true at present. */
    public boolean holdsWriters() {
        return upload != null && upload.isOpen() && upload.holdsWriters();
    }

    /** Whether a write to the key should wait until its value has been sent. */
    public boolean mustWait(Slice key) {
        return upload != null && upload.mustWait(key);
    }

    public void onDataLost(String cause) {
        loss = cause;
    }

    /** One step of the data's and the protocol's work. Returns whether there is more. */
    public boolean step(SlotMigrations migrations) {
        if (loss != null) {
            migrations.onDataLost(loss);
            loss = null;
        }
        boolean hasMore = false;
        try {
            hasMore = upload != null && upload.isOpen() && upload.step();
        } catch (OutOfMemoryError e) {
            onGap();
        }
        if (download != null && download.isOpen()) {
            download.step();
        }
        migrations.advance();
        upload = upload != null && upload.isOpen() ? upload : null;
        download = download != null && download.isOpen() ? download : null;
        keys.effects().setTap(migrations.isIdle() ? null : this);
        return hasMore;
    }

    public void close() {
        if (download != null && download.isOpen()) {
            download.close();
        }
    }

    @Override
    public void onEffect(Request request) {
        try {
            CommandSpec spec = Catalogue.standard().find(request, new Slice());
            if (spec != null) {
                show(spec, request);
            }
        } catch (OutOfMemoryError e) {
            onGap();
        }
    }

    @Override
    public void onEffect(String name, List<Slice> arguments) {
        try {
            onEffect(Request.of(Stream.concat(Stream.of(Slice.of(name)), arguments.stream())
                    .map(Slice::toBytes)
                    .toList()));
        } catch (OutOfMemoryError e) {
            onGap();
        }
    }

    @Override
    public void onGap() {
        String reason = "the Java heap had no room for a command";
        if (upload != null) {
            upload.fail(reason);
        }
        if (download != null) {
            download.fail(reason, false);
        }
    }

    private void show(CommandSpec spec, Request request) {
        if (spec.name().equals("FLUSHALL") || spec.name().equals("FLUSHDB")) {
            onDataLost("a flush");
            return;
        }
        List<Slice> named = keys.effects().withUnnamedKeys(new Command(spec, request).keys());
        if (upload != null && upload.isOpen()) {
            if (spec.name().startsWith("FUNCTION ")) {
                upload.onFunctionsChanged();
            }
            upload.onEffect(request, named);
        }
        if (download != null) {
            download.onEffect(named);
        }
    }
}
