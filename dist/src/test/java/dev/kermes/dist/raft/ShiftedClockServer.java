package dev.kermes.dist.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.server.Host;
import dev.kermes.server.ServerThread;
import dev.kermes.server.config.ConfigReader;
import dev.kermes.server.log.Log;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.FileSystems;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The server, with a clock that is off by the milliseconds on the last line of its input. It ends with that input. */
public final class ShiftedClockServer {
    private ShiftedClockServer() {}

    public static void main(String[] arguments) throws IOException {
        AtomicLong shiftMs = new AtomicLong();
        InstantSource clock = () -> Instant.now().plusMillis(shiftMs.get());
        Log log = new Log(System.out::println, InstantSource.system());
        ServerThread server = ServerThread.launch(
                ConfigReader.read(List.of(arguments)), new Host(256 << 20, clock, log, FileSystems.getDefault(), true));
        new Thread(() -> {
                    new BufferedReader(new InputStreamReader(System.in, UTF_8))
                            .lines()
                            .forEach(line -> shiftMs.set(Long.parseLong(line)));
                    Runtime.getRuntime().halt(0);
                })
                .start();
        try {
            server.awaitStop();
        } catch (RuntimeException e) {
            log.bug("Stopped", e);
        }
        Runtime.getRuntime().halt(1);
    }
}
