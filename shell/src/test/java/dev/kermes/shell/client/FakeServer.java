package dev.kermes.shell.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.io.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A server in this JVM that records commands, and answers OK unless it was told otherwise. */
public final class FakeServer implements AutoCloseable {
    /** In place of a reply: the connection is closed. */
    public static final String HANG_UP = "";

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Map<String, String> replies = new ConcurrentHashMap<>();
    private final List<String> received = new CopyOnWriteArrayList<>();
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();

    public FakeServer() throws IOException {
        Threads.start("fake server", this::accept);
    }

    /** The reply is RESP, with a semicolon for each CRLF. */
    public void on(String command, String reply) {
        replies.put(command, reply.replace(";", "\r\n"));
    }

    public List<String> received() {
        return received;
    }

    public Target target() {
        String host = listener.getInetAddress().getHostAddress();
        return new Target(new ServerEndpoint(host, listener.getLocalPort(), "", false, 0, null), null, "0");
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private void accept() {
        try {
            while (true) {
                Socket socket = listener.accept();
                sockets.add(socket);
                Threads.start("fake connection", () -> serve(socket));
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            ServerConnection client = new ServerConnection(socket.getInputStream(), socket.getOutputStream(), socket);
            while (true) {
                String line = String.join(
                        " ", client.read().items().stream().map(Reply::string).toList());
                received.add(line);
                String answer = replies.getOrDefault(line, "+OK\r\n");
                if (answer.equals(HANG_UP)) {
                    return;
                }
                socket.getOutputStream().write(answer.getBytes(ISO_8859_1));
            }
        } catch (IOException closed) {
            // The client has left.
        }
    }
}
