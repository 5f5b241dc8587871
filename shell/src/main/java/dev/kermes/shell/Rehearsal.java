package dev.kermes.shell;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.io.Threads;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;

/** Goes through the shell's commonest uses, so that the launcher can save the classes they load for a quick start. */
public final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] unused) throws IOException, InterruptedException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Threads.start("server", () -> answer(server));
            for (String use : List.of("PING", "--no-raw PING", "--json -2 PING", "--pipeline", "--pipe")) {
                OutputWriter nowhere = OutputWriter.discarding();
                Main shell = new Main(
                        new Stdio(new ByteArrayInputStream("PING\n".getBytes(US_ASCII)), false, nowhere, nowhere));
                shell.run(shell.parse(List.of(("-p " + server.getLocalPort() + " " + use).split(" "))));
            }
        }
    }

    /** Each use makes one connection, and sends one command. */
    private static void answer(ServerSocket server) {
        while (!server.isClosed()) {
            try (Socket client = server.accept()) {
                client.getInputStream().readNBytes("*1\r\n$4\r\nPING\r\n".length());
                client.getOutputStream().write("+PONG\r\n".getBytes(US_ASCII));
            } catch (IOException closed) {
                // The rehearsal is over.
            }
        }
    }
}
