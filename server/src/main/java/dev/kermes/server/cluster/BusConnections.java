package dev.kermes.server.cluster;

import dev.kermes.protocol.Slice;
import dev.kermes.server.cluster.bus.Bus;
import dev.kermes.server.cluster.bus.BusEnvironment;
import dev.kermes.server.cluster.bus.BusLink;
import dev.kermes.server.log.Log;
import dev.kermes.server.net.Dialer;
import dev.kermes.server.net.Dialer.Line;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The real connections under the links of the bus. */
final class BusConnections {
    private final Set<BusLine> open = new HashSet<>();
    private final Log log;

    BusConnections(Log log) {
        this.log = log;
    }

    BusEnvironment.Wire dial(Dialer dialer, String host, int port, BusLink link) {
        return new BusLine(dialer, host, port, link);
    }

    /** Takes a connection from another node, and returns its listener. */
    Runnable accept(Line line, Bus bus) {
        return new BusLine(line, bus)::onActivity;
    }

    int count() {
        return open.size();
    }

    void closeAll() {
        List.copyOf(open).forEach(BusLine::close);
    }

    private static String ipOf(String address) {
        return address.replaceAll("[\\[\\]]|:\\d+$", "");
    }

    private final class BusLine implements BusEnvironment.Wire {
        private final Line line;
        private final BusLink link;
        private boolean connected;

        BusLine(Dialer dialer, String host, int port, BusLink link) {
            this.link = link;
            line = dialer.dial(host, port, this::onActivity);
            open.add(this);
        }

        BusLine(Line line, Bus bus) {
            this.line = line;
            connected = true;
            open.add(this);
            link = bus.accept(this);
        }

        @Override
        public void send(byte[] message) {
            line.sendShared(message);
        }

        @Override
        public long queuedBytes() {
            return line.unsentBytes();
        }

        @Override
        public String localIp() {
            return ipOf(line.localAddress());
        }

        @Override
        public String remoteIp() {
            return ipOf(line.address());
        }

        @Override
        public void close() {
            open.remove(this);
            line.close();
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
            if (!connected && line.isConnected()) {
                connected = true;
                link.onConnected();
            }
            Slice input = line.input();
            int count = input.length();
            if (count > 0 && connected) {
                link.onBytes(ByteBuffer.wrap(input.array(), input.offset(), count));
                line.consume(count);
            }
            if (line.failure() != null) {
                link.close();
            }
        }
    }
}
