package dev.kermes.server.net;

import dev.kermes.server.config.Config;
import dev.kermes.server.config.Setting;
import java.io.IOException;
import java.net.Socket;

/** TLS between servers, for sockets that have threads of their own. Both sides need a certificate. */
public final class BlockingTls {
    private record Sides(TlsContext dialling, TlsContext accepting) {}

    private final Config config;
    private final String directive;
    private volatile Sides sides;

    /** It reads the files now, and when one of TLS's directives is set. {@code wish} is the one that asks for it. */
    public BlockingTls(Config config, Setting<Boolean> wish) {
        this.config = config;
        directive = wish.name();
        sides = read();
        boolean[] following = {false};
        config.byName().forEach((name, setting) -> {
            if (name.startsWith("tls-")) {
                setting.follow(value -> sides = following[0] ? read() : sides);
            }
        });
        following[0] = true;
    }

    public Socket secureDialled(Socket socket, String host) throws IOException {
        return sides.dialling.secure(socket, host);
    }

    public Socket secureAccepted(Socket socket) throws IOException {
        return sides.accepting.secure(socket, null);
    }

    private Sides read() {
        return new Sides(TlsContext.ofClient(config, directive), TlsContext.ofBus(config));
    }
}
