package dev.kermes.server.net;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.tls.CipherSuites;
import dev.kermes.protocol.tls.Credentials;
import dev.kermes.protocol.tls.HostNames;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executor;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** One side of TLS, as the directives and their files were when it was made. */
final class TlsContext {
    private static final List<String> PROTOCOLS = List.of("TLSv1.2", "TLSv1.3");

    private final KeyManager[] identity;
    private final X509TrustManager[] authorities;
    private final SSLContext shared;
    private final SSLParameters parameters;
    private final boolean resumes;
    private final boolean checksNames;

    /** Throws {@link BadSetting} if the directives or their files are of no use. */
    TlsContext(Config config) {
        this(config, false, config.tlsAuthClients.get());
    }

    private TlsContext(Config config, boolean clientFiles, String clients) {
        Path certificate = config.locate(clientFiles ? config.tlsClientCertFile : config.tlsCertFile);
        Path key = config.locate(clientFiles ? config.tlsClientKeyFile : config.tlsKeyFile);
        String passphrase = (clientFiles ? config.tlsClientKeyFilePass : config.tlsKeyFilePass).get();
        Path authorityFile = config.locate(config.tlsCaCertFile);
        Path authorityFolder = config.locate(config.tlsCaCertDir);
        if (certificate == null || key == null) {
            throw failure(
                    (clientFiles ? "tls-client-cert-file and tls-client-key-file" : "tls-cert-file and tls-key-file")
                            + " are both needed");
        }
        if (!clients.equals("no") && authorityFile == null && authorityFolder == null) {
            throw failure("tls-auth-clients needs tls-ca-cert-file or tls-ca-cert-dir");
        }
        try {
            authorities = Credentials.authorities(authorityFile, authorityFolder);
            identity = Credentials.identity(certificate, key, passphrase, authorities);
            shared = newContext(authorities);
            parameters = shared.getDefaultSSLParameters();
            CipherSuites.choose(parameters, config.tlsCiphersuites.get(), config.tlsCiphers.get());
        } catch (GeneralSecurityException e) {
            throw failure(String.valueOf(e.getMessage()));
        } catch (IOException e) {
            throw failure(DataFiles.describe(e));
        }
        parameters.setProtocols(protocols(config.tlsProtocols.get()));
        parameters.setUseCipherSuitesOrder(config.tlsPreferServerCiphers.get());
        if (clients.equals("yes")) {
            parameters.setNeedClientAuth(true);
        } else {
            parameters.setWantClientAuth(clients.equals("optional"));
        }
        checksNames = config.tlsVerifyHostname.get();
        resumes = config.tlsSessionCaching.get();
        shared.getServerSessionContext()
                .setSessionCacheSize(config.tlsSessionCacheSize.get().intValue());
        shared.getServerSessionContext()
                .setSessionTimeout(config.tlsSessionCacheTimeout.get().intValue());
    }

    /** For links to other servers. */
    static TlsContext ofClient(Config config, String directive) {
        if (config.locate(config.tlsCaCertFile) == null && config.locate(config.tlsCaCertDir) == null) {
            throw failure(directive + " needs tls-ca-cert-file or tls-ca-cert-dir");
        }
        return new TlsContext(config, config.locate(config.tlsClientCertFile) != null, "no");
    }

    /** For links from other nodes of a cluster. The bus has no password, so they always need a certificate. */
    static TlsContext ofBus(Config config) {
        return new TlsContext(config, false, "yes");
    }

    static boolean protects(Channel channel) {
        return channel.pipeline().get(SslHandler.class) != null;
    }

    /**
     * For one link to another server, which those at {@code origins} have led to. It has a context of its own, and so
     * never resumes a session, which would skip the checks.
     */
    SSLEngine clientEngine(String host, List<String> origins) {
        List<String> expected = checksNames ? HostNames.expected(host, origins) : List.of();
        SSLEngine engine = newContext(new HostNames(authorities[0], expected, "tls-verify-hostname no"))
                .createSSLEngine(host, -1);
        engine.setUseClientMode(true);
        engine.setSSLParameters(parameters);
        return engine;
    }

    /** As {@link #clientEngine}, for a blocking socket. With no {@code host}, this is the side that accepted it. */
    SSLSocket secure(Socket socket, @Nullable String host) throws IOException {
        List<String> expected = checksNames && host != null ? HostNames.expected(host, List.of()) : List.of();
        SSLSocket secured = (SSLSocket) newContext(new HostNames(authorities[0], expected, "tls-verify-hostname no"))
                .getSocketFactory()
                .createSocket(socket, host, socket.getPort(), true);
        secured.setUseClientMode(host != null);
        secured.setSSLParameters(parameters);
        return secured;
    }

    /** Secures one client. The slow steps of its handshake run on the executor. */
    void accept(Channel client, Executor handshakes) {
        // Java has no switch for resuming, but no session outlives its context.
        SSLEngine engine = (resumes ? shared : newContext(authorities)).createSSLEngine();
        engine.setUseClientMode(false);
        engine.setSSLParameters(parameters);
        client.pipeline().addLast(new SslHandler(engine, handshakes), new ResumedSessions(engine, authorities[0]));
    }

    private SSLContext newContext(X509TrustManager... trust) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(identity, trust, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw failure(String.valueOf(e.getMessage()));
        }
    }

    private static String[] protocols(String directive) {
        List<String> named = Arrays.asList(directive.strip().split(" +", -1));
        String[] chosen = PROTOCOLS.stream()
                .filter(known -> directive.isBlank() || named.stream().anyMatch(known::equalsIgnoreCase))
                .toArray(String[]::new);
        if (chosen.length == 0 || !directive.matches("(?i)( *TLSv1(\\.[123])?)* *")) {
            throw failure("tls-protocols must name TLSv1.2, TLSv1.3 or both");
        }
        return chosen;
    }

    private static BadSetting failure(String reason) {
        return new BadSetting("Unable to update TLS configuration: " + reason);
    }
}
