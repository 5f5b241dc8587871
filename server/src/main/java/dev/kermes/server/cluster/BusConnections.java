package dev.kermes.server.cluster;

import dev.kermes.protocol.Slice;
import dev.kermes.server.cluster.bus.Bus;
import dev.kermes.server.cluster.bus.BusEnvironment;
import dev.kermes.server.cluster.bus.BusLink;
import dev.kermes.server.log.Log;
import dev.kermes.server.net.Dialer;
import dev.kermes.server.net.PeerConnection;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The real connections under the links of the bus. */
final class BusConnections {
    private final Set<LinkSocket> open = new HashSet<>();
    private final Log log;

    BusConnections(Log log) {
        this.log = log;
    }

    BusEnvironment.Socket dial(Dialer dialer, String host, int port, BusLink link) {
        return new LinkSocket(dialer, host, port, link);
    }

    /** Takes a connection from another node, and returns its listener. */
    Runnable accept(PeerConnection connection, Bus bus) {
        return new LinkSocket(connection, bus)::onActivity;
    }

    int count() {
        return open.size();
    }

    void closeAll() {
        List.copyOf(open).forEach(LinkSocket::close);
    }

    private final class LinkSocket implements BusEnvironment.Socket {
        private final PeerConnection connection;
        private final BusLink link;
        private boolean connected;

        LinkSocket(Dialer dialer, String host, int port, BusLink link) {
            this.link = link;
            connection = dialer.dial(host, port, this::onActivity);
            open.add(this);
        }

        LinkSocket(PeerConnection connection, Bus bus) {
            this.connection = connection;
            connected = true;
            open.add(this);
            link = bus.accept(this);
        }

        @Override
        public void send(byte[] message) {
            connection.sendShared(message);
        }

        @Override
        public long queuedBytes() {
            return connection.unsentBytes();
        }

        @Override
        public String localIp() {
            return connection.localIp();
        }

        @Override
        public String remoteIp() {
            return connection.ip();
        }

        @Override
        public void close() {
            open.remove(this);
            connection.close();
        }

        private void onActivity() {
            try {
                pass();
            } catch (OutOfMemoryError e) {
                link.close();
                log.warning("Closing the cluster link " + link + ": its message does not fit in the Java heap");
            } catch (RuntimeException e) {
                link.close();
                log.bug("Internal error on the cluster link " + link, e);
            }
        }

        private void pass() {
            if (!connected && connection.isConnected()) {
                connected = true;
                link.onConnected();
            }
            Slice input = connection.input();
            int count = input.length();
            if (count > 0 && connected) {
                link.onBytes(ByteBuffer.wrap(input.array(), input.offset(), count));
                connection.consume(count);
            }
            if (connection.failure() != null) {
                link.close();
            }
        }
    }
}
