package dev.kermes.shell.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A server on loopback, for warming up this process. It gives the same reply to every request of a known size. */
public record StubServer(int requestBytes, String reply) {
    /** It accepts connections until the caller closes the returned socket. */
    public ServerSocket start(int backlog) throws IOException {
        ServerSocket listener = new ServerSocket(0, backlog, InetAddress.getLoopbackAddress());
        Threads.start("stub", () -> {
            try {
                while (true) {
                    Socket socket = listener.accept();
                    Threads.start("stub", () -> answer(socket, new byte[requestBytes], reply.getBytes(ISO_8859_1)));
                }
            } catch (IOException closed) {
                // The warm-up is over.
            }
        });
        return listener;
    }

    private static void answer(Socket socket, byte[] request, byte[] answer) {
        try (socket) {
            while (socket.getInputStream().readNBytes(request, 0, request.length) > 0) {
                socket.getOutputStream().write(answer);
            }
        } catch (IOException e) {
            // The client reports its lost connection.
        }
    }
}
