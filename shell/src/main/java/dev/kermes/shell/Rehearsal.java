package dev.kermes.shell;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.kermes.shell.client.Requests;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.io.StubServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.List;

/** Goes through the shell's commonest uses, so that the launcher can save the classes they load for a quick start. */
public final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] unused) throws IOException, InterruptedException {
        try (ServerSocket server = new StubServer(Requests.of("PING").size(), "+PONG\r\n").start(1)) {
            for (String use : List.of("PING", "--no-raw PING", "--json -2 PING", "--pipeline", "--pipe")) {
                OutputWriter nowhere = OutputWriter.discarding();
                Main shell = new Main(
                        new Stdio(new ByteArrayInputStream("PING\n".getBytes(US_ASCII)), false, nowhere, nowhere));
                shell.run(shell.parse(List.of(("-p " + server.getLocalPort() + " " + use).split(" "))));
            }
        }
    }
}
