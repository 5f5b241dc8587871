package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Redlock over five servers, two of which are killed while the lock is held. */
class RedlockIT {
    private static final int SERVERS = 5;
    private static final int CONTENDERS = 4;
    private static final int TURNS = 45;
    private static final int TURNS_BETWEEN_KILLS = CONTENDERS * TURNS / 3;

    /** Longer than the test may take, so no lease runs out under its holder. */
    private static final int LEASE_MS = 600_000;

    private static final String UNLOCK =
            "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0";

    private final List<Backend> backends = new CopyOnWriteArrayList<>();
    private final AtomicInteger holders = new AtomicInteger();
    private final AtomicInteger overlaps = new AtomicInteger();
    private final AtomicInteger turnsTaken = new AtomicInteger();

    @AfterEach
    void stop() {
        backends.forEach(Backend::close);
    }

    @Test
    void neverHasTwoHolders(@TempDir Path folder) throws IOException {
        for (int i = 0; i < SERVERS; i++) {
            Files.createDirectory(folder.resolve("server" + i));
        }
        Workers.run(SERVERS, i -> backends.add(new Backend(folder.resolve("server" + i))));
        List<List<Client>> connections = new ArrayList<>();
        for (int i = 0; i < CONTENDERS; i++) {
            connections.add(backends.stream().map(Backend::connect).toList());
        }
        Workers.run(CONTENDERS, contender -> contend(contender, connections.get(contender)));
        connections.forEach(servers -> servers.forEach(Client::close));

        assertThat(overlaps).hasValue(0);
        Workers.run(SERVERS - 2, i -> {
            Backend survivor = backends.get(2 + i);
            try (Client client = survivor.connect()) {
                assertThat(client.call("GET", "turns").text()).isEqualTo("" + CONTENDERS * TURNS);
                assertThat(client.run("EXISTS lock")).isEqualTo(":0");
            }
            survivor.assertNoErrorAndSameDataAfterACrash();
        });
    }

    private void contend(int contender, List<Client> servers) {
        Random random = new Random(contender);
        for (int turn = 0; turn < TURNS; turn++) {
            Await.until("a majority gives the lock", () -> {
                LockSupport.parkNanos(random.nextInt(10_000_000));
                String token = contender + ":" + random.nextLong();
                boolean won = countOk(servers, "SET", "lock", token, "NX", "PX", LEASE_MS) > SERVERS / 2;
                if (won) {
                    hold(servers);
                }
                countOk(servers, "EVAL", UNLOCK, 1, "lock", token);
                return won;
            });
        }
    }

    /** Reads, then writes: two holders would lose a turn. */
    private void hold(List<Client> servers) {
        if (holders.incrementAndGet() > 1) {
            overlaps.incrementAndGet();
        }
        Client.Value turns = servers.get(SERVERS - 1).call("GET", "turns");
        int taken = turnsTaken.incrementAndGet();
        if (taken == TURNS_BETWEEN_KILLS || taken == 2 * TURNS_BETWEEN_KILLS) {
            backends.get(taken / TURNS_BETWEEN_KILLS - 1).close();
        }
        countOk(servers, "SET", "turns", turns.type() == '$' ? Integer.parseInt(turns.text()) + 1 : 1);
        holders.decrementAndGet();
    }

    private static long countOk(List<Client> servers, Object... command) {
        return servers.stream().filter(server -> saysOk(server, command)).count();
    }

    private static boolean saysOk(Client server, Object... command) {
        try {
            return server.call(command).toString().equals("+OK");
        } catch (UncheckedIOException killed) {
            return false;
        }
    }
}
