package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.checkaof.Main;
import dev.kermes.protocol.aof.Manifest;
import dev.kermes.repair.Streams;
import dev.kermes.server.Host;
import dev.kermes.server.ServerThread;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.ConfigReader;
import dev.kermes.server.log.Log;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.ServerProcess;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** kermes-check-aof calls an AOF valid exactly if the server loads it whole. Both run in this JVM, for speed. */
class CheckAofAgreementIT {
    private static final String AOF = "appendonlydir";
    private static final int ROUNDS = Integer.getInteger("kermes.rounds", 150);

    @TempDir
    Path folder;

    @Test
    void toolAndServerAgreeOnCutsAndFlips() throws IOException {
        Map<String, byte[]> good = record();
        List<String> names = List.copyOf(good.keySet());
        assertThat(names).as("a manifest, a base and increments").hasSizeGreaterThanOrEqualTo(5);
        Random random = new Random(11);
        List<Boolean> verdicts = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            Path dir = folder.resolve("round" + round);
            Path aof = Files.createDirectories(dir.resolve(AOF));
            String victim = names.get(random.nextInt(names.size()));
            for (String name : names) {
                Files.write(aof.resolve(name), name.equals(victim) ? damage(good.get(name), random) : good.get(name));
            }
            Outcome check = check(aof.toString());
            List<String> log = new CopyOnWriteArrayList<>();
            boolean whole = loadsWhole(dir, log);
            assertThat(check.status() == 0).as("%s%n%s", check, log).isEqualTo(whole);
            verdicts.add(whole);
        }
        assertThat(verdicts).contains(true, false);
    }

    @Test
    void theFilesOfARunningServerAreNotCut() throws IOException {
        try (ServerProcess server = Packaged.server(folder, "--appendonly", "yes");
                Client client = server.connect()) {
            client.run("SET a 1");
            for (Path input : List.of(folder.resolve(AOF), files(folder).get(0))) {
                for (String option : List.of("--fix", "--truncate-to-timestamp=1")) {
                    Outcome refused = check(option, "--yes", input.toString());
                    assertThat(refused.status()).isOne();
                    assertThat(refused.err()).contains("In use by a running Kermes");
                }
            }
        }
    }

    /** Each rewrite that a kill interrupts leaves one more increment. */
    private Map<String, byte[]> record() throws IOException {
        Path dir = Files.createDirectory(folder.resolve("good"));
        for (int run = 0; run < 3; run++) {
            try (ServerProcess server =
                            Packaged.server(dir, "--appendfsync", "always", "--aof-timestamp-enabled", "yes");
                    Client client = server.connect()) {
                write(client);
                if (run == 0) {
                    client.run("BGREWRITEAOF");
                    Await.until(
                            "the rewrite ends",
                            () -> client.run("INFO persistence").contains("aof_rewrite_in_progress:0"));
                    write(client);
                }
                if (run < 2) {
                    assertThat(client.run("CONFIG SET rdb-key-save-delay 1000000"))
                            .isEqualTo("+OK");
                    client.run("BGREWRITEAOF");
                    write(client);
                }
            }
        }
        Map<String, byte[]> contents = new TreeMap<>();
        for (Path file : files(dir)) {
            contents.put(file.getFileName().toString(), Files.readAllBytes(file));
        }
        return contents;
    }

    private static void write(Client client) {
        for (int i = 0; i < 25; i++) {
            client.call("SELECT", i % 3);
            client.call("SET", "text" + i, "value ".repeat(i), "PXAT", 4102444800000L);
            client.run("MULTI");
            client.call("RPUSH", "list", i);
            client.call("HINCRBY", "hash", "field" + i, i);
            client.call("ZADD", "zset", i / 4.0, "member" + i);
            client.run("EXEC");
        }
    }

    private static List<Path> files(Path dir) throws IOException {
        Path manifest = dir.resolve(AOF).resolve("appendonly.aof" + Manifest.SUFFIX);
        Stream<Path> parts = Manifest.read(manifest).parts().stream().map(part -> manifest.resolveSibling(part.name()));
        return Stream.concat(parts, Stream.of(manifest)).toList();
    }

    private static byte[] damage(byte[] good, Random random) {
        int at = random.nextInt(good.length);
        if (random.nextInt(3) == 0) {
            return Arrays.copyOf(good, at);
        }
        byte[] damaged = good.clone();
        damaged[at] ^= (byte) (1 << random.nextInt(8));
        return damaged;
    }

    private static boolean loadsWhole(Path dir, List<String> log) throws IOException {
        InstantSource clock = InstantSource.system();
        List<String> options = List.of(
                "--port", "" + ServerProcess.freePort(), "--bind", "127.0.0.1", "--dir", dir.toString(), "--save", "");
        ServerThread server = ServerThread.launch(
                ConfigReader.read(options),
                new Host(256 << 20, clock, new Log(log::add, clock), FileSystems.getDefault(), false));
        try {
            server.port();
        } catch (BadSetting refusal) {
            log.add(refusal.reason());
            return false;
        }
        server.close();
        try (Stream<Path> files = Files.list(dir.resolve(AOF))) {
            return files.noneMatch(file -> file.toString().endsWith(".bak"));
        }
    }

    private static Outcome check(String... arguments) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        Streams streams = new Streams(InputStream.nullInputStream(), out, new PrintStream(err), false);
        int status = new Main(streams).run(arguments);
        return new Outcome(status, out.toString(Charset.defaultCharset()), err.toString(Charset.defaultCharset()));
    }
}
