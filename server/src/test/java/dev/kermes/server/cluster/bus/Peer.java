package dev.kermes.server.cluster.bus;

import dev.kermes.server.cluster.bus.Message.Body;
import dev.kermes.server.cluster.bus.Message.Header;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A connection to a simulated node, on which a test speaks. */
final class Peer implements BusEnvironment.Socket {
    private final List<byte[]> answers = new ArrayList<>();
    final BusLink link;
    private final String ip;
    boolean isClosed;

    Peer(SimulatedNode node, String ip) {
        this.ip = ip;
        link = node.bus.accept(this);
    }

    /** What the node would now say of itself. */
    static byte[] message(SimulatedNode sender, MessageType type, Body body) {
        ClusterNode myself = sender.myself();
        Header header = new Header(
                myself.id,
                myself.primary == null ? "" : myself.primary.id,
                "",
                myself.ports,
                sender.bus.view.currentEpoch,
                myself.configEpoch(),
                sender.offset,
                myself.head().slots,
                NodeFlag.of(myself),
                true,
                0);
        return Encoder.encode(new Message(type, header, body), false);
    }

    static Message decode(byte[] bytes) throws MalformedMessageException {
        Message message = new Framer(new TestSettings(), (type, sender) -> true).next(ByteBuffer.wrap(bytes));
        return Objects.requireNonNull(message);
    }

    /** Returns what the node answers at once. */
    List<byte[]> say(byte[] bytes) {
        answers.clear();
        link.onBytes(ByteBuffer.wrap(bytes));
        return List.copyOf(answers);
    }

    @Override
    public void send(byte[] message) {
        answers.add(message);
    }

    @Override
    public long queuedBytes() {
        return 0;
    }

    @Override
    public String localIp() {
        return "198.18.0.1";
    }

    @Override
    public String remoteIp() {
        return ip;
    }

    @Override
    public void close() {
        isClosed = true;
    }
}
