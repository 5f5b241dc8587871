package dev.kermes.server.replication;

import dev.kermes.server.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A primary of its own for each test, and taps on it. */
abstract class PrimaryFixture {
    @TempDir
    Path folder;

    TestServer server;
    private final List<Tap> taps = new ArrayList<>();

    @BeforeEach
    void start() {
        server = new TestServer(
                "--dir", folder.toString(), "--repl-diskless-sync-delay", "0", "--repl-ping-replica-period", "9999");
    }

    @AfterEach
    void stop() throws IOException {
        for (Tap tap : taps) {
            tap.close();
        }
        server.close();
    }

    Tap tap(Object... options) throws IOException {
        Tap tap = new Tap(server.port(), options);
        taps.add(tap);
        return tap;
    }

    /** One that has its copy, and has said so. */
    Tap online(Object... options) throws IOException {
        Tap tap = tap(options);
        tap.psync("?", -2);
        tap.copy();
        tap.ack();
        return tap;
    }

    String info(String field) {
        return server.client().info(field);
    }

    void writeMegabytes(int count) {
        for (int i = 0; i < count; i++) {
            server.client().call("SET", "filler" + i, "x".repeat(1 << 20));
        }
    }
}
