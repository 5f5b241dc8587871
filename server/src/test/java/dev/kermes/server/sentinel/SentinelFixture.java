package dev.kermes.server.sentinel;

import dev.kermes.server.TestServer;
import dev.kermes.server.config.ConfigReader;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Programs;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;

/** A server to watch, and a way to start sentinels in this JVM. Their clocks move only when the test says so. */
abstract class SentinelFixture {
    static final String ID = "a".repeat(40);

    @TempDir
    Path folder;

    @AutoClose
    final TestServer primary = new TestServer();

    String fileName = "sentinel.conf";

    Path file() {
        return folder.resolve(fileName);
    }

    /** In the text, PORT stands for the primary's. */
    TestServer start(String text, String... options) throws IOException {
        Files.writeString(file(), withPort(text));
        return restart(options);
    }

    TestServer restart(String... options) {
        List<String> all = new ArrayList<>(List.of(
                file().toString(), "--sentinel", "--port", "0", "--bind", "127.0.0.1", "--dir", folder.toString()));
        all.addAll(List.of(options));
        return new TestServer(ConfigReader.read(all), 1 << 26);
    }

    String withPort(String text) {
        return text.replace("PORT", "" + primary.port());
    }

    void script(String name, String body) throws IOException {
        Path script = Files.writeString(folder.resolve(name), "#!/bin/sh\n" + body + "\n");
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    }

    ServerProcess redisSentinel(Path config) {
        return new ServerProcess(
                List.of(Programs.require("redis-sentinel"), config.toString()), ServerProcess.freePort(), folder);
    }

    /** A field of SENTINEL MASTER g. */
    static String field(TestServer sentinel, String name) {
        List<String> fields = sentinel.client().call("SENTINEL", "MASTER", "g").texts();
        return fields.get(fields.indexOf(name) + 1);
    }

    /** Lets the sentinel's time run until the condition holds. */
    static void runUntil(TestServer sentinel, String what, BooleanSupplier condition) {
        Await.until(what, () -> {
            sentinel.advanceMs(50);
            sentinel.run("SENTINEL MYID"); // It reads the clock, which so never seems to jump.
            return condition.getAsBoolean();
        });
    }
}
