package dev.kermes.dist.raft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Version;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.ServerProcess;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The members of a Raft group, each a process on loopback that the others reach through a {@link Network}. */
final class Group implements Deployment, AutoCloseable {
    static final Path HOME = Path.of(System.getProperty("kermes.home"));

    /** The optimizing compiler would take the cores from the other servers. */
    private static final String QUICK_JIT = "-XX:TieredStopAtLevel=1";

    private final Network network = new Network();
    private final Path folder;
    private final List<String> program;
    private final List<String> options;
    private final List<Integer> members = new CopyOnWriteArrayList<>();
    private final Map<Integer, Integer> realPorts = new ConcurrentHashMap<>();
    private final Map<Integer, ServerProcess> processes = new ConcurrentHashMap<>();
    private final StringBuilder earlierLogs = new StringBuilder();
    private final AtomicInteger asked = new AtomicInteger();

    /** Chooses three members' ports, and starts nothing. */
    Group(Path folder, List<String> program, String... options) {
        this.folder = folder;
        this.program = program;
        this.options = List.of(options);
        for (int i = 0; i < 3; i++) {
            reserve();
        }
    }

    static List<String> launcher(String jvmOptions) {
        return List.of(
                "env",
                "KERMES_JAVA_OPTS=" + QUICK_JIT + " " + jvmOptions,
                HOME.resolve("bin/kermes-server").toString());
    }

    /** See {@link #shiftClock}. */
    static List<String> withShiftableClock() {
        String server =
                HOME.resolve("lib/kermes-server-" + Version.KERMES + ".jar").toString();
        String tests = Path.of("target/test-classes").toAbsolutePath().toString();
        return List.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                QUICK_JIT,
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xmx128m",
                "-ea:dev.kermes...",
                "-cp",
                server + File.pathSeparator + tests,
                ShiftedClockServer.class.getName());
    }

    static String address(int member) {
        return "127.0.0.1:" + member;
    }

    /** Chooses the port of a further server, which those that start from now on list as a member. */
    int reserve() {
        int port = ServerProcess.freePort();
        realPorts.put(port, ServerProcess.freePort());
        network.forward(port + 10_000, realPorts.get(port), port);
        members.add(port);
        try {
            Files.createDirectories(dir(port));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return port;
    }

    Path dir(int member) {
        return folder.resolve("" + member);
    }

    /** Starts all that are not running, side by side, and waits until the group is whole. */
    void startAll() {
        members.stream()
                .filter(member -> !processes.containsKey(member))
                .map(member -> CompletableFuture.runAsync(() -> start(member), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
        awaitWhole();
    }

    void start(int member) {
        processes.put(
                member,
                new ServerProcess(
                        program, member, dir(member), optionsOf(member).toArray(String[]::new)));
    }

    /** Starts one that should refuse to, and returns all that it prints. */
    String startInVain(int member) {
        return startInVain(member, optionsOf(member));
    }

    String startInVain(int member, List<String> words) {
        List<String> command = new ArrayList<>(program);
        command.addAll(List.of(
                "--port",
                "" + member,
                "--bind",
                "127.0.0.1",
                "--dir",
                dir(member).toString()));
        command.addAll(words);
        Outcome outcome = Outcome.of("", new ProcessBuilder(command));
        assertThat(outcome.status()).isOne();
        return outcome.err();
    }

    void kill(int member) {
        ServerProcess process = processes.remove(member);
        process.kill();
        earlierLogs.append("== ").append(member).append('\n').append(process.log());
    }

    /** For one that has been removed. */
    void retire(int member) {
        kill(member);
        members.remove((Integer) member);
    }

    void wipe(int member) {
        try {
            Files.move(dir(member).resolve("raft"), dir(member).resolve("lost-" + UUID.randomUUID()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void signal(int member, String signal) {
        Outcome.of(
                "",
                "sh",
                "-c",
                "kill -" + signal + " " + processes.get(member).process().pid());
    }

    void shiftClock(int member, long shiftMs) {
        try {
            OutputStream input = processes.get(member).process().getOutputStream();
            input.write((shiftMs + "\n").getBytes(UTF_8));
            input.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String log(int member) {
        return processes.get(member).log();
    }

    /** Of all processes so far. */
    String logs() {
        StringBuilder all = new StringBuilder(earlierLogs);
        processes.forEach((member, process) -> all.append("== " + member + "\n" + process.log()));
        return all.toString();
    }

    /** A field of INFO raft, or nothing. */
    String info(int member, String field) {
        Matcher line = Pattern.compile("(?m)^" + field + ":([^\r]*)").matcher(run(member, "INFO raft"));
        return line.find() ? line.group(1) : "";
    }

    /** On a connection of its own. It gives nothing if that ends first. */
    String run(int member, String command) {
        try (Client client = new Client(member)) {
            return client.run(command);
        } catch (UncheckedIOException closed) {
            return "";
        }
    }

    /** Returns the leader once it counts exactly these servers as members, and all of them follow it. */
    int awaitWhole() {
        int[] leader = {0};
        Await.until("the group is whole", () -> {
            processes.forEach((member, process) ->
                    assertThat(process.process().isAlive()).as(process.log()).isTrue());
            leader[0] = leader();
            return leader[0] != 0 && isWholeUnder(leader[0]);
        });
        return leader[0];
    }

    /** It needs {@code enable-debug-command}. */
    void awaitSameData() {
        Await.until("all members have the same data", () -> {
            List<String> digests = members.stream()
                    .map(member -> run(member, "DEBUG DIGEST"))
                    .distinct()
                    .toList();
            return digests.size() == 1 && digests.get(0).matches("\\+\\p{XDigit}{40}");
        });
    }

    List<Integer> othersThan(int member) {
        return members.stream().filter(other -> other != member).toList();
    }

    @Override
    public Network network() {
        return network;
    }

    @Override
    public List<Integer> servers() {
        return List.copyOf(members);
    }

    @Override
    public int leader() {
        List<Integer> all = servers();
        return Deployment.askSentinel(all.get(asked.incrementAndGet() % all.size()));
    }

    @Override
    public String nextToken() {
        return "redis.call('RAFT', 'TOKEN')";
    }

    @Override
    public void close() throws IOException {
        processes.values().forEach(ServerProcess::close);
        network.close();
    }

    private List<String> optionsOf(int member) {
        List<String> words = new ArrayList<>(options);
        words.addAll(List.of("--raft-port", "" + realPorts.get(member), "--raft-members"));
        members.forEach(each -> words.add(address(each)));
        return words;
    }

    private boolean isWholeUnder(int leader) {
        String listed = run(leader, "RAFT MEMBERS");
        if (!info(leader, "raft_state").equals("leader")
                || !info(leader, "raft_members").equals("" + members.size())) {
            return false;
        }
        for (int member : members) {
            String row = "\"%s\", \"id\", \"%s\", \"role\", \"%s\", \"state\", \"up\""
                    .formatted(address(member), info(member, "raft_id"), member == leader ? "leader" : "follower");
            if (!listed.contains(row) || !info(member, "raft_state").equals(member == leader ? "leader" : "follower")) {
                return false;
            }
        }
        return true;
    }
}
