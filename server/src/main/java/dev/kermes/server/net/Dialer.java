package dev.kermes.server.net;

import java.io.IOException;
import java.util.List;
import javax.net.ssl.SSLPeerUnverifiedException;

/** Makes connections to other servers, on the server's own thread. */
public interface Dialer {
    /**
     * Starts to connect, by TLS if the directives say so. The listener runs when the connection has connected, has new
     * input or has ended: before a turn's commands, which may be in the middle of a load or a slow script.
     */
    default PeerConnection dial(String host, int port, Runnable listener) {
        return dial(host, host, port, List.of(), listener);
    }

    /**
     * The same for a server that is known as {@code name}, which TLS checks, and found at {@code host}. If that is no
     * host name, it may prove one of {@code origins} instead: the servers that led to it.
     */
    PeerConnection dial(String name, String host, int port, List<String> origins, Runnable listener);

    /**
     * Connects while the server stands still. Throws {@link SSLPeerUnverifiedException}, with the reason, if the other
     * side's certificate is refused.
     */
    BlockingConnection connect(String host, int port, long timeoutMs) throws IOException;
}
