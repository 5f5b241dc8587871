package dev.kermes.server;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.tls.Credentials;
import dev.kermes.protocol.tls.SelfSignedCertificate;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.Setting;
import dev.kermes.server.config.ValueFormat;
import dev.kermes.server.net.KnownLinks;
import dev.kermes.server.testing.MovableClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** What the servers of one {@link KermesDeployment} share: the settings, the clock, a certificate and a temporary folder. */
final class DeploymentContext {
    private static final String CERTIFICATE = "certificate.pem";
    private static final String KEY = "key.pem";

    final KnownLinks links = new KnownLinks();
    final MovableClock clock;
    final Seed seed;
    final String password;
    final @Nullable Path certificate;

    /** Those that keep data, in the order of their start. */
    final List<KermesServer> servers = new CopyOnWriteArrayList<>();

    private final Supplier<Config> settings;
    private final boolean isPersistent;
    private @Nullable Path folder;
    private volatile boolean closed;

    /** {@code settings} reads the user's directives anew. */
    DeploymentContext(
            Supplier<Config> settings, InstantSource clock, Seed seed, boolean isPersistent, boolean usesTls) {
        this.settings = settings;
        this.clock = new MovableClock(clock);
        this.seed = seed;
        this.isPersistent = isPersistent;
        password = ValueFormat.unicodeOf(settings.get().requirepass.get());
        certificate = usesTls ? writeCertificate() : null;
    }

    /** The user's directives alone. */
    Config settings() {
        return settings.get();
    }

    /** The directives of a server that keeps data. Those of a topology each have a folder, and consecutive ports if any. */
    Config configOf(int index, boolean isAlone) {
        Config config = settings();
        boolean keepsFiles = isPersistent
                || config.dir.isGiven()
                || config.dbfilename.isGiven()
                || (config.appendonly.isGiven() && config.appendonly.get())
                || (config.save.isGiven() && !config.save.get().isEmpty());
        if (!config.dir.isGiven() && (isPersistent || !isAlone)) {
            setPath(config.dir, folder("server-" + index));
            setUnlessGiven(config.flushBackupSeconds, "0");
        }
        if (!keepsFiles) {
            EmbeddedRun.keepNoData(config);
            if (isAlone) {
                setUnlessGiven(config.clusterConfigFile, "");
            }
        }
        config.port.set(portOf(config, index));
        if (!isAlone) {
            setUnlessGiven(config.masterauth, config.requirepass.get());
            setUnlessGiven(config.replDisklessSyncDelay, "0");
        }
        return config;
    }

    /** Moves the server from its plain port to TLS, if that is wanted. A new port is only likely to be free. */
    void secure(Config config, boolean isAlone) {
        if (certificate == null) {
            return;
        }
        config.tlsPort.set("" + (config.port.get() != 0 ? config.port.get() : freePort()));
        config.port.set("0");
        setPath(config.tlsCertFile, certificate);
        setPath(config.tlsCaCertFile, certificate);
        setPath(config.tlsKeyFile, certificate.resolveSibling(KEY));
        setUnlessGiven(config.tlsAuthClients, "no");
        if (!isAlone) {
            config.tlsReplication.set("yes");
        }
        if (config.clusterEnabled.get()) {
            config.tlsCluster.set("yes");
            setUnlessGiven(config.clusterPort, "" + freePort());
        }
    }

    SSLContext sslContext() {
        if (certificate == null) {
            throw new IllegalStateException("There is no certificate. Call tls() on the builder");
        }
        try {
            X509TrustManager[] trust = Credentials.authorities(certificate, null);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(Credentials.identity(certificate, certificate.resolveSibling(KEY), ""), trust, null);
            return context;
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("Cannot read the certificate: " + BadSetting.reasonOf(e), e);
        }
    }

    /** A folder that lasts until the deployment is closed. */
    synchronized Path folder(String name) {
        try {
            if (folder == null) {
                folder = Files.createTempDirectory("kermes");
            }
            return Files.createDirectories(folder.resolve(name));
        } catch (IOException e) {
            throw new BadSetting("it needs a temporary folder: " + DataFiles.describe(e));
        }
    }

    void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The server has stopped");
        }
    }

    /** Call it once the servers have stopped. */
    synchronized void close() {
        closed = true;
        if (folder != null) {
            EmbeddedRun.remove(folder);
            folder = null;
        }
    }

    static String portOf(Config given, int index) {
        return given.port.isGiven() && given.port.get() != 0 ? "" + (given.port.get() + index) : "0";
    }

    static void setUnlessGiven(Setting<?> setting, String value) {
        if (!setting.isGiven()) {
            setting.set(value);
        }
    }

    static void setPath(Setting<Path> setting, Path path) {
        setting.set(ValueFormat.bytesOf(path.toString()));
    }

    private Path writeCertificate() {
        Path file = folder("tls").resolve(CERTIFICATE);
        try {
            SelfSignedCertificate.write(file, file.resolveSibling(KEY));
            return file;
        } catch (GeneralSecurityException | IOException e) {
            close();
            throw new BadSetting("no certificate can be made: " + BadSetting.reasonOf(e));
        }
    }

    private static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new BadSetting("no port is free: " + e.getMessage());
        }
    }
}
