package dev.kermes.shell.client;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.tls.CipherSuites;
import dev.kermes.protocol.tls.Credentials;
import dev.kermes.protocol.tls.Credentials.Passphrase;
import dev.kermes.protocol.tls.HostNames;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.CommonOption;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** The client's side of TLS, as the options set it up. */
public final class TlsConnector {
    private final X509TrustManager[] authorities;
    private final KeyManager @Nullable [] identity;
    private final SSLParameters parameters;
    private final String serverName;
    private final boolean checksNames;
    private final boolean ownAuthority;

    /** The hosts so far. A redirection or a list of nodes can lead from their names to a bare address. */
    private final Set<String> origins = new CopyOnWriteArraySet<>();

    TlsConnector(CliArguments arguments, Passphrase passphrase) {
        serverName = arguments.text(CommonOption.SNI, "");
        boolean insecure = arguments.has(CommonOption.INSECURE);
        checksNames = checksNames(arguments) && !insecure;
        ownAuthority = arguments.last(CommonOption.CA_FILE, CommonOption.CA_FOLDER) != null;
        try {
            authorities = insecure
                    ? new X509TrustManager[] {new TrustAll()}
                    : ownAuthority ? authorities(arguments) : Credentials.systemAuthorities();
            identity = identity(arguments, passphrase, authorities);
            parameters = newContext(List.of()).getDefaultSSLParameters();
            CipherSuites.choose(
                    parameters,
                    arguments.text(CommonOption.CIPHER_SUITES, ""),
                    arguments.text(CommonOption.CIPHERS, ""));
            if (!serverName.isEmpty()) {
                parameters.setServerNames(List.of(new SNIHostName(serverName)));
            }
        } catch (IOException e) {
            throw new Failure("Cannot set up TLS: " + DataFiles.describe(e));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new Failure("Cannot set up TLS", e);
        }
    }

    /** For a socket that does not block. */
    public SSLEngine engine(ServerEndpoint server) {
        SSLEngine engine = newContext(expectedNames(server.host())).createSSLEngine(server.host(), server.port());
        engine.setUseClientMode(true);
        engine.setSSLParameters(parameters);
        return engine;
    }

    Socket secure(Socket plain, String host, int timeoutMs) throws IOException {
        try {
            SSLSocket socket = (SSLSocket)
                    newContext(expectedNames(host)).getSocketFactory().createSocket(plain, host, plain.getPort(), true);
            socket.setSSLParameters(parameters);
            socket.setSoTimeout(timeoutMs);
            socket.startHandshake();
            socket.setSoTimeout(0);
            return socket;
        } catch (IOException e) {
            plain.close();
            Exception cause = e;
            while (cause.getCause() instanceof Exception deeper) {
                cause = deeper;
            }
            throw new IOException("TLS failed: " + Failure.reason(cause), e);
        }
    }

    private List<String> expectedNames(String host) {
        if (!checksNames) {
            return List.of();
        }
        if (!serverName.isEmpty()) {
            return List.of(serverName);
        }
        origins.add(host);
        List<String> expected = HostNames.expected(host, origins);
        // The system's authorities vouch for anyone, so even an address must be proved.
        return expected.isEmpty() && !ownAuthority ? List.of(host) : expected;
    }

    /** Each connection has its own, and so never resumes a session, which would skip the checks. */
    private SSLContext newContext(List<String> expected) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            TrustManager trust = new HostNames(authorities[0], expected, CommonOption.VERIFY_HOSTNAME.label() + " no");
            context.init(identity, new TrustManager[] {trust}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new Failure("Cannot set up TLS", e);
        }
    }

    private static boolean checksNames(CliArguments arguments) {
        String value = arguments.text(CommonOption.VERIFY_HOSTNAME, "yes");
        if (!value.matches("(?i)yes|no")) {
            throw new Failure(CommonOption.VERIFY_HOSTNAME.label() + " takes yes or no, not '" + value + "'.");
        }
        return value.equalsIgnoreCase("yes");
    }

    private static KeyManager @Nullable [] identity(
            CliArguments arguments, Passphrase passphrase, X509TrustManager[] authorities)
            throws GeneralSecurityException, IOException {
        if (arguments.has(CommonOption.CERTIFICATE) != arguments.has(CommonOption.KEY)) {
            throw new Failure("--cert and --key must be given together.");
        }
        return arguments.has(CommonOption.KEY)
                ? Credentials.identity(
                        arguments.path(CommonOption.CERTIFICATE),
                        arguments.path(CommonOption.KEY),
                        passphrase,
                        authorities)
                : null;
    }

    private static X509TrustManager[] authorities(CliArguments arguments) throws GeneralSecurityException, IOException {
        return Credentials.authorities(
                arguments.has(CommonOption.CA_FILE) ? arguments.path(CommonOption.CA_FILE) : null,
                arguments.has(CommonOption.CA_FOLDER) ? arguments.path(CommonOption.CA_FOLDER) : null);
    }

    /** For --insecure. */
    private static final class TrustAll implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
