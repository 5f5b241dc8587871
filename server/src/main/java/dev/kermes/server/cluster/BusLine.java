package dev.kermes.server.cluster;

import dev.kermes.protocol.Slice;
import dev.kermes.server.cluster.bus.Bus;
import dev.kermes.server.cluster.bus.Link;
import dev.kermes.server.cluster.bus.World;
import dev.kermes.server.commands.Dialer;
import dev.kermes.server.commands.Dialer.Line;
import java.nio.ByteBuffer;
import java.util.Set;

/** A real connection, under one link of the bus. */
final class BusLine implements World.Wire {
    private final Set<BusLine> open;
    private final Line line;
    private final Link link;
    private boolean connected;

    /** Dials another node. It is in {@code open} until it ends. */
    BusLine(Set<BusLine> open, Dialer dialer, String host, int port, Link link) {
        this.open = open;
        this.link = link;
        line = dialer.dial(host, port, this::onActivity);
        open.add(this);
    }

    /** Takes a connection from another node. */
    BusLine(Set<BusLine> open, Line line, Bus bus) {
        this.open = open;
        this.line = line;
        connected = true;
        open.add(this);
        link = bus.accept(this);
    }

    void onActivity() {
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
            close();
            link.onClosed();
        }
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

    private static String ipOf(String address) {
        return address.replaceAll("[\\[\\]]|:\\d+$", "");
    }
}
