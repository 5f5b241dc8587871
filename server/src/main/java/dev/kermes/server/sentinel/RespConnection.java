package dev.kermes.server.sentinel;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.ProtocolException;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.ReplyParser;
import dev.kermes.server.net.Dialer;
import dev.kermes.server.net.PeerConnection;
import java.util.List;

/** A real connection for the state machine: it turns words into bytes, and bytes into replies. */
final class RespConnection implements SentinelEnvironment.Socket {
    /** Far more than any INFO. */
    private static final int MAX_REPLY_BYTES = 1 << 20;

    private final SentinelEnvironment.Listener listener;

    private final PeerConnection connection;
    private final ReplyParser parser = new ReplyParser();

    /** How much of an unfinished reply the parser holds. */
    private long heldBytes;

    private boolean isOpen;

    RespConnection(Dialer dialer, String ip, int port, SentinelEnvironment.Listener listener) {
        this.listener = listener;

        connection = dialer.dial(listener.host(), ip, port, listener.origins(), this::onActivity);
    }

    @Override
    public void send(List<String> words) {
        connection.sendCommand(words.get(0), words.stream().skip(1).toArray());
    }

    @Override
    public void close() {
        connection.close();
    }

    private void onActivity() {
        if (!isOpen && connection.isConnected()) {
            isOpen = true;
            listener.onOpen(connection.localIp());
        }
        String failure;
        try {
            failure = readReplies() ? connection.failure() : "a reply of more than " + MAX_REPLY_BYTES + " bytes";
        } catch (ProtocolException e) {
            failure = String.valueOf(e.getMessage());
        }
        if (failure != null) {
            close();
            if (connection.isUntrusted()) {
                listener.onUntrusted(failure);
            }
            listener.onClose(failure);
        }
    }

    /** Returns false if a reply is too long. */
    private boolean readReplies() throws ProtocolException {
        while (true) {
            Slice input = connection.input();
            int length = (int) Math.min(input.length(), MAX_REPLY_BYTES - heldBytes);
            Reply reply = parser.parse(input.array(), input.offset(), input.offset() + length);
            int used = parser.position() - input.offset();
            boolean isCut = length < input.length();
            connection.consume(used);
            if (reply == null) {
                heldBytes += used;
                return !isCut;
            }
            heldBytes = 0;
            listener.onReply(reply);
        }
    }
}
