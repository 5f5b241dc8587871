package dev.kermes.raft;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.raft.link.Address;
import dev.kermes.raft.link.Links;
import dev.kermes.raft.node.Joining;
import dev.kermes.raft.node.MemberService;
import dev.kermes.raft.node.Node;
import dev.kermes.raft.node.NodeContext;
import dev.kermes.raft.node.RatisSettings;
import dev.kermes.raft.store.Checkpoint;
import dev.kermes.raft.store.MemberFolder;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.command.Info;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.consensus.Consensus;
import dev.kermes.server.dispatch.ClusterRouter;
import dev.kermes.server.dispatch.ReplicaProgress;
import dev.kermes.server.net.BlockingTls;
import dev.kermes.server.net.ReplyGate;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.ratis.protocol.RaftPeer;
import org.jspecify.annotations.Nullable;

/** Puts the module together, and takes a server from its start to being a {@link Member}. */
final class RaftMode implements Consensus, Standing, ReplyGate {
    private static final int TICKS_PER_SECOND = 10;

    private final Config config;
    private final Dependencies server;
    private final RaftSettings settings;
    private final RaftRouter router;
    private final FollowerProgress progress = new FollowerProgress(this);
    private final SentinelDiscovery discovery;
    private final Runnable dropUnreleased;
    private final ExecutorService threads = Executors.newCachedThreadPool(RaftMode::newThread);
    private final Links links;
    private final NodeContext context;
    private final MemberChanges changes;
    private final RaftCommands commands;
    private final Runnable settle;
    private final MemberService service;
    private final Joining joining;
    private final Path seed;
    private boolean founding;
    private @Nullable IOException foundingFailure;
    private @Nullable Member member;
    private int ticks;

    RaftMode(Config config, Dependencies server) {
        this.config = config;
        this.server = server;
        settings = new RaftSettings(config);
        router = new RaftRouter(this, settings, server);
        discovery = new SentinelDiscovery(config, settings, this, server);
        dropUnreleased = server.loop().holdRepliesAt(this);
        server.role().setReplica(true);
        server.role().findPrimaryWith(this::redirectAddress);
        BlockingTls tls = config.raftTls.get() ? new BlockingTls(config, config.raftTls) : null;
        RatisSettings.logTo(server.log());
        MemberFolder folder = openFolder();
        long electionMs = config.raftElectionTimeout.get();
        links = new Links(
                settings.self, config.raftSecret.get(), tls, Math.max(2000, 4 * electionMs), threads, server.log());
        context = new NodeContext(
                settings.self,
                folder,
                links,
                electionMs,
                settings.segmentBytes,
                threads,
                server.loop()::wake,
                server.log());
        changes = new MemberChanges(context);
        commands = new RaftCommands(this, changes, server);
        settle = commands::settle;
        seed = config.dir.get().resolve(config.dbfilename.get());
        service = new MemberService(context, settings.members, folder.snapshot() == null ? seedChecksum() : null);
        joining = new Joining(context, service.greeting());
    }

    @Override
    public void register(Handlers handlers, Info info) {
        commands.register(handlers);
        if (config.raftSecret.get().isEmpty()) {
            RaftCommands.refuse(handlers, RaftSettings.SECRET_FIRST, "ACL SETUSER");
        }
        discovery.register(handlers, commands);
        new RaftStatus(settings, this, progress, context.folder()).register(handlers, info);
    }

    @Override
    public boolean start() throws IOException {
        if (context.folder().snapshot() == null) {
            Path aof = config.dir.get().resolve(config.appenddirname.get());
            if (Files.exists(aof)) {
                throw new IOException(aof + " holds an AOF, which a Raft group does not load. To start a group with its"
                        + " data, SAVE it without raft-members first. Then move it away");
            }
            server.keys().context().setLoading(true); // Or a save would put nothing in the seed's place.
            settings.listen(links, service);
            threads.execute(joining);
            return true;
        }
        settings.listen(links, service);
        try {
            Member.loadSnapshot(context.folder(), server.snapshotFiles());
        } catch (InterruptedIOException stopped) {
            return false;
        }
        becomeMember();
        return true;
    }

    @Override
    public boolean step() {
        try {
            if (member == null) {
                return join();
            }
            boolean busy = member.step(settle);
            commands.settle();
            discovery.step();
            return busy;
        } catch (InterruptedIOException stopped) {
            return false;
        } catch (IOException e) {
            throw new BadSetting(DataFiles.describe(e));
        }
    }

    @Override
    public void tick() {
        if (member == null) {
            return;
        }
        Node node = member.node;
        String failure = node.failure();
        if (failure != null) {
            throw new BadSetting(failure);
        }
        node.setAcksWanted(false);
        server.role().setLinkUp(leader() != null);
        if (member.proposer() != null) {
            changes.admitSuccessors(node);
        }
        if (++ticks % TICKS_PER_SECOND == 0) {
            threads.execute(node::syncWatermark);
        }
    }

    @Override
    public boolean flush() {
        if (member != null && member.proposer() != null) {
            try {
                member.flush();
            } catch (IOException e) {
                throw new BadSetting(DataFiles.describe(e));
            }
            progress.mark(member.applier().position());
        }
        return true;
    }

    @Override
    public @Nullable String writeError() {
        return server.files().writeError();
    }

    /** The answer is held until it is true. */
    @Override
    public boolean isDurable(long position) {
        return true;
    }

    @Override
    public void syncSoon() {}

    @Override
    public long ticket() {
        return member == null ? 0 : member.ticket();
    }

    @Override
    public long released() {
        return member == null ? 0 : member.releasedTicket();
    }

    @Override
    public ClusterRouter router() {
        return router;
    }

    @Override
    public ReplicaProgress progress() {
        return progress;
    }

    @Override
    public @Nullable Member member() {
        return member;
    }

    @Override
    public String obstacle() {
        return founding ? "its first snapshot" : joining.obstacle();
    }

    @Override
    public void close() throws IOException {
        MemberFolder folder = context.folder();
        try (folder) {
            links.close();
            server.snapshotFiles().cancelSave();
            if (member != null) {
                member.close();
            }
            threads.shutdownNow();
        }
    }

    /** A leader that cannot serve yet sends nobody to itself. */
    private @Nullable String redirectAddress() {
        Address leader = leader();
        return leader == null || leader.equals(settings.self) ? null : leader.host() + ":" + leader.port();
    }

    private MemberFolder openFolder() {
        if (!Files.isDirectory(config.dir.get())) {
            throw new BadSetting("Cannot keep data in " + config.dir.get() + ": there is no such folder");
        }
        try {
            return MemberFolder.open(config.dir.get(), settings.self.toString(), server.log());
        } catch (IOException e) {
            throw new BadSetting(DataFiles.describe(e));
        }
    }

    private @Nullable String seedChecksum() {
        if (!Files.exists(seed)) {
            return null;
        }
        CRC32C crc = new CRC32C();
        try (InputStream bytes = new CheckedInputStream(Files.newInputStream(seed), crc)) {
            long size = bytes.transferTo(OutputStream.nullOutputStream());
            return size + "-bytes-crc-" + Long.toHexString(crc.getValue());
        } catch (IOException e) {
            throw new BadSetting("Cannot read " + seed + ": " + DataFiles.describe(e));
        }
    }

    private boolean join() throws IOException {
        List<RaftPeer> founders = joining.founders();
        if (foundingFailure != null) {
            throw foundingFailure;
        } else if (context.folder().snapshot() != null) {
            if (!founding) {
                Member.loadSnapshot(context.folder(), server.snapshotFiles());
            }
            becomeMember();
            return true;
        } else if (founders != null && !founding) {
            found(founders);
            return true;
        }
        return false;
    }

    /** The others copy this snapshot before they vote, so whoever is elected has the seed. */
    private void found(List<RaftPeer> founders) throws IOException {
        founding = true;
        if (service.greeting().hasSeed()) {
            server.snapshotFiles().load(seed);
        }
        server.keys().context().setLoading(false);
        server.log()
                .notice("Founding a Raft group" + (service.greeting().hasSeed() ? ", with the data of " + seed : ""));
        Path file = context.folder().newSnapshotFile();
        server.snapshotFiles().save(file, failure -> {
            try {
                if (failure != null) {
                    throw failure;
                }
                context.folder().publish(file, Checkpoint.first(founders, Proposer.firstNumber(Instant.now())));
            } catch (IOException e) {
                foundingFailure = e;
            }
        });
    }

    private void becomeMember() throws IOException {
        member = new Member(config, settings, context, server, dropUnreleased);
        service.attach(member.node);
        if (!member.node.isMember()) {
            server.log().notice("This server has a copy of the group's data, and waits to be made a member");
        }
    }

    private static Thread newThread(Runnable task) {
        Thread thread = new Thread(task, "kermes-raft");
        thread.setDaemon(true);
        return thread;
    }
}
