package dev.kermes.shell.client;

import dev.kermes.shell.io.Failure;
import dev.kermes.shell.options.Arguments;
import dev.kermes.shell.options.CommonOption;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** The client's side of TLS, as the options set it up. */
public final class Tls {
    private static final char[] NO_PASSWORD = {};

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
            if (!serverName.isEmpty()) {
                parameters.setServerNames(List.of(new SNIHostName(serverName)));
            }
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw new Failure("Cannot set up TLS", e);
        }
        // A public authority vouches for anyone, so the name must match. A private one usually signs one certificate
        // for a whole fleet, which redis-cli accepts under any name.
        if (!insecure && (!ownAuthority || !serverName.isEmpty())) {
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
        }
        parameters.setCipherSuites(CipherSuites.choose(List.of(parameters.getCipherSuites()), arguments));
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

    private static KeyManager[] identity(Arguments arguments) throws GeneralSecurityException, IOException {
        if (arguments.has(CommonOption.CERTIFICATE) != arguments.has(CommonOption.KEY)) {
            throw new Failure("--cert and --key must be given together.");
        }
        KeyStore store = emptyStore();
        if (arguments.has(CommonOption.CERTIFICATE)) {
            List<Certificate> chain = certificates(arguments, CommonOption.CERTIFICATE);
            store.setKeyEntry(
                    "client",
                    Pem.privateKey(
                            arguments.file(CommonOption.KEY), chain.get(0).getPublicKey()),
                    NO_PASSWORD,
                    chain.toArray(new Certificate[0]));
        }
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, NO_PASSWORD);
        return factory.getKeyManagers();
    }

    private static TrustManager[] authorities(Arguments arguments) throws GeneralSecurityException, IOException {
        List<Certificate> trusted = new ArrayList<>();
        if (arguments.has(CommonOption.CA_FILE)) {
            trusted.addAll(certificates(arguments, CommonOption.CA_FILE));
        }
        if (arguments.has(CommonOption.CA_FOLDER)) {
            try (Stream<Path> files = Files.list(arguments.path(CommonOption.CA_FOLDER))) {
                for (Path file : files.filter(Files::isRegularFile)
                        .filter(Files::isReadable)
                        .toList()) {
                    trusted.addAll(Pem.certificates(Files.readAllBytes(file)));
                }
            } catch (IOException e) {
                throw new Failure("Cannot read '" + arguments.text(CommonOption.CA_FOLDER, "") + "'", e);
            }
        }
        KeyStore store = emptyStore();
        for (Certificate certificate : trusted) {
            store.setCertificateEntry("authority" + store.size(), certificate);
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return factory.getTrustManagers();
    }

    private static List<Certificate> certificates(Arguments arguments, CommonOption option)
            throws GeneralSecurityException {
        List<Certificate> certificates = Pem.certificates(arguments.file(option));
        if (certificates.isEmpty()) {
            throw new Failure("'" + arguments.text(option, "") + "' holds no PEM certificate.");
        }
        return certificates;
    }

    /** The store never leaves memory, and PKCS12 would spend a long time on encrypting the key. */
    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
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
