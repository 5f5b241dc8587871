package dev.kermes.server.net;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.CommandEncoder;
import java.net.ProtocolException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A connection to or from another server. No call blocks. */
public interface PeerConnection {
    boolean isConnected();

    /** Why it has ended or could not be made, or null. What arrived before that can still be read. */
    @Nullable
    String failure();

    /** Whether it has ended because the other side's certificate was refused. */
    boolean isUntrusted();

    /** The bytes that have arrived and are not consumed. They stay in place until the listener returns. */
    Slice input();

    void consume(int count);

    /** Consumes a line, and returns it without the blanks around it. Null until it is whole. */
    default @Nullable String readLine(int longest) throws ProtocolException {
        Slice input = input();
        for (int i = 0; i < input.length(); i++) {
            if (input.at(i) == '\n') {
                String line = input.part(0, i).toString().strip();
                consume(i + 1);
                return line;
            } else if (i > longest) {
                throw new ProtocolException("its answer has no end");
            }
        }
        return null;
    }

    /** While this is on, nothing more is read, and so the other side is held back. */
    void setHolding(boolean holding);

    /** For how long it has listened and heard nothing. */
    long silentMs();

    /** Copies the bytes. They wait until it is connected, and are dropped once it has ended. */
    void send(Slice bytes);

    /** As {@link #send}, with no copy, for bytes that will not change. */
    void sendShared(byte[] bytes);

    /** Sends a command in RESP, with each argument as its text. */
    default void sendCommand(String name, Object... arguments) {
        List<Slice> words =
                Arrays.stream(arguments).map(word -> Slice.of(word.toString())).toList();
        send(new CommandEncoder().encode(name, words));
    }

    /** How much has been sent that the socket has not taken yet. */
    long unsentBytes();

    /** As {@code host:port}, in numbers; empty until it is connected. */
    String address();

    String localAddress();

    default String ip() {
        return ipOf(address());
    }

    default String localIp() {
        return ipOf(localAddress());
    }

    /** Whether the other side is on a loopback address. */
    boolean isLoopback();

    /** Has the listener run on the next turn. The listener itself must not call this. */
    void wake();

    /** The listener is not called again. */
    void close();

    private static String ipOf(String address) {
        return address.replaceAll("[\\[\\]]|:\\d+$", "");
    }
}
