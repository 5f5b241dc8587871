package dev.kermes.dist.raft;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A primary, a replica and three sentinels. All reach the two servers through a {@link Network}; only clients do not. */
final class WatchedPair implements Deployment, AutoCloseable {
    private final Network network = new Network();
    private final Path folder;
    private final List<ServerProcess> processes = new ArrayList<>();

    /** The servers' own ports, by those of their proxies. */
    private final Map<Integer, Integer> servers = new LinkedHashMap<>();

    private final List<Integer> sentinels = new ArrayList<>();

    WatchedPair(Path folder) {
        this.folder = folder;
    }

    void start() throws IOException {
        int primary = addServer("");
        addServer("replicaof 127.0.0.1 " + primary);
        await(servers.get(primary), "replication", "state=online");
        for (int i = 0; i < 3; i++) {
            int port = ServerProcess.freePort();
            launch(port, """
                    sentinel monitor mymaster 127.0.0.1 %d 2
                    sentinel down-after-milliseconds mymaster 2000
                    sentinel failover-timeout mymaster 2000
                    """.formatted(primary), "--sentinel");
            try (Client sentinel = new Client(port)) {
                sentinel.run("SENTINEL DEBUG publish-period 250 info-period 300 ping-period 250 ask-period 200");
            }
            sentinels.add(port);
        }
        sentinels.forEach(sentinel -> await(sentinel, "sentinel", "slaves=1,sentinels=3"));
    }

    @Override
    public Network network() {
        return network;
    }

    @Override
    public List<Integer> servers() {
        return List.copyOf(servers.values());
    }

    @Override
    public int leader() {
        return servers.getOrDefault(Deployment.askSentinel(sentinels.get(0)), 0);
    }

    /** As the page on locks advises for a server that is in no Raft group. */
    @Override
    public String nextToken() {
        return "redis.call('INCR', 'fence')";
    }

    @Override
    public void close() throws IOException {
        processes.forEach(ServerProcess::close);
        network.close();
    }

    /** Returns the port of its proxy. */
    private int addServer(String config) throws IOException {
        int port = ServerProcess.freePort();
        int proxy = ServerProcess.freePort();
        network.forward(proxy, port, port);
        servers.put(proxy, port);
        launch(port, "appendfsync always\nrepl-diskless-sync-delay 0\nreplica-announce-port " + proxy + "\n" + config);
        return proxy;
    }

    private void launch(int port, String config, String... options) throws IOException {
        Path dir = Files.createDirectory(folder.resolve("" + port));
        List<String> program = new ArrayList<>(Group.launcher(""));
        program.add(Files.writeString(dir.resolve("own.conf"), config).toString());
        processes.add(new ServerProcess(program, port, dir, options));
    }

    private static void await(int port, String section, String wanted) {
        try (Client client = new Client(port)) {
            Await.until(wanted, () -> client.call("INFO", section).text().contains(wanted));
        }
    }
}
