package dev.kermes.server.cluster.bus;

import dev.kermes.server.log.Log.Level;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A connection with another node. Each of two nodes opens one, asks on it, and answers on the other's. */
public final class BusLink {
    private final Bus bus;
    private final Framer framer;
    private final boolean isInbound;
    private final long createdMs;
    private final BusEnvironment.Socket socket;
    private boolean isConnected;
    private boolean isClosed;
    long heardMs;

    /** Null on an inbound link, until a known node speaks on it. */
    @Nullable
    ClusterNode node;

    /** An inbound link has no target. */
    BusLink(Bus bus, @Nullable ClusterNode target, Function<BusLink, BusEnvironment.Socket> opener) {
        this.bus = bus;
        framer = new Framer(bus.settings, bus.inbox::wants);
        isInbound = target == null;
        isConnected = isInbound;
        createdMs = bus.nowMs;
        heardMs = createdMs;
        node = target;
        bus.links.all.add(this);
        socket = opener.apply(this);
    }

    /** An outbound link is open. */
    public void onConnected() {
        if (!isClosed && !isConnected && node != null) {
            isConnected = true;
            bus.readClock();
            bus.links.ping(node);
        }
    }

    /** Takes all of the bytes, and keeps no hold on the buffer. */
    public void onBytes(ByteBuffer bytes) {
        bus.readClock();
        heardMs = bus.nowMs;
        try {
            while (!isClosed && bytes.hasRemaining()) {
                Message message = framer.next(bytes);
                if (message != null) {
                    bus.inbox.receive(this, message);
                }
            }
        } catch (MalformedMessageException e) {
            bus.log(Level.WARNING, "Closing the cluster link " + this + " after a bad message: " + e.getMessage());
            close();
        }
        bytes.position(bytes.limit());
        bus.settle();
    }

    /** The connection has ended, or could not be made. */
    void onClosed() {
        isClosed = true;
        bus.links.all.remove(this);
        if (node != null && node.outbound == this) {
            node.outbound = null;
        } else if (node != null && node.inbound == this) {
            node.inbound = null;
        }
    }

    /** The node that opened it will open another. */
    public void close() {
        if (!isClosed) {
            onClosed();
            socket.close();
        }
    }

    public boolean isInbound() {
        return isInbound;
    }

    public long createdMs() {
        return createdMs;
    }

    public long queuedBytes() {
        return socket.queuedBytes();
    }

    @Override
    public String toString() {
        return (isInbound ? "from " : "to ") + (node == null ? socket.remoteIp() : node);
    }

    boolean isOpen() {
        return isConnected && !isClosed;
    }

    long memoryBytes() {
        return framer.bufferSize() + queuedBytes();
    }

    String localIp() {
        return checked(socket.localIp());
    }

    String remoteIp() {
        return checked(socket.remoteIp());
    }

    /** Returns false if the message is dropped. The limit is on what waits, so one message may be larger. */
    boolean send(byte[] message) {
        long limit = bus.settings.sendBufferLimit();
        if (isOpen() && limit > 0 && queuedBytes() > limit) {
            bus.links.closeOverLimit(this);
        }
        if (isOpen()) {
            socket.send(message);
        }
        return isOpen();
    }

    private static String checked(String ip) {
        return NodeNames.isAddress(ip) ? ip : "";
    }
}
