package dev.kermes.shell.client;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.tls.CipherSuites;
import dev.kermes.protocol.tls.Credentials;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.options.Arguments;
import dev.kermes.shell.options.CommonOption;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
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
public final class Tls {
    private final SSLContext context;
    private final SSLParameters parameters;
    private final String serverName;

    Tls(Arguments arguments) {
        serverName = arguments.text(CommonOption.SNI, "");
        boolean insecure = arguments.has(CommonOption.INSECURE);
        boolean ownAuthority = arguments.last(CommonOption.CA_FILE, CommonOption.CA_FOLDER) != null;
        try {
            context = SSLContext.getInstance("TLS");
            context.init(
                    identity(arguments),
                    insecure ? new TrustManager[] {new TrustAll()} : ownAuthority ? authorities(arguments) : null,
                    null);
            parameters = context.getDefaultSSLParameters();
            parameters.setCipherSuites(CipherSuites.choose(
                    parameters.getCipherSuites(),
                    arguments.text(CommonOption.CIPHER_SUITES, ""),
                    arguments.text(CommonOption.CIPHERS, "")));
            if (!serverName.isEmpty()) {
                parameters.setServerNames(List.of(new SNIHostName(serverName)));
            }
        } catch (IOException e) {
            throw new Failure("Cannot set up TLS: " + DataFiles.describe(e));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new Failure("Cannot set up TLS", e);
        }
        // A public authority vouches for anyone, so the name must match. A private one usually signs one certificate
        // for a whole fleet, which redis-cli accepts under any name.
        if (!insecure && (!ownAuthority || !serverName.isEmpty())) {
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
        }
    }

    /** For a socket that does not block. */
    public SSLEngine engine(Endpoint server) {
        SSLEngine engine = context.createSSLEngine(serverName.isEmpty() ? server.host() : serverName, server.port());
        engine.setUseClientMode(true);
        engine.setSSLParameters(parameters);
        return engine;
    }

    Socket secure(Socket plain, String host, int timeoutMs) throws IOException {
        try {
            SSLSocket socket = (SSLSocket) context.getSocketFactory()
                    .createSocket(plain, serverName.isEmpty() ? host : serverName, plain.getPort(), true);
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

    private static KeyManager @Nullable [] identity(Arguments arguments) throws GeneralSecurityException, IOException {
        if (arguments.has(CommonOption.CERTIFICATE) != arguments.has(CommonOption.KEY)) {
            throw new Failure("--cert and --key must be given together.");
        }
        return arguments.has(CommonOption.KEY)
                ? Credentials.identity(arguments.path(CommonOption.CERTIFICATE), arguments.path(CommonOption.KEY), "")
                : null;
    }

    private static TrustManager[] authorities(Arguments arguments) throws GeneralSecurityException, IOException {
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
