package dev.kermes.server.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A primary that sends exactly the bytes that a test gives it. */
final class FakePrimary implements AutoCloseable {
    static final String ID = "a".repeat(40);

    /** What the replica has said on the last connection, up to PSYNC. */
    final List<String> heard = new ArrayList<>();

    private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    private @Nullable Socket socket;
    private BufferedReader in = new BufferedReader(BufferedReader.nullReader());

    FakePrimary() throws IOException {
        listener.setSoTimeout(60_000);
    }

    /** The RDB file that these commands lead to. */
    static String snapshot(Path folder, String script) throws IOException {
        Path own = Files.createTempDirectory(folder, "source");
        try (TestServer source = new TestServer("--dir", own.toString())) {
            source.check(script + "\nSAVE");
        }
        return Files.readString(own.resolve("dump.rdb"), ISO_8859_1);
    }

    static String encode(String commands) {
        StringBuilder bytes = new StringBuilder();
        commands.lines().forEach(line -> bytes.append(Client.encode((Object[]) line.split(" ", -1))));
        return bytes.toString();
    }

    String replicaof() {
        return "REPLICAOF 127.0.0.1 " + listener.getLocalPort();
    }

    /** Takes the next connection through the handshake, and returns its PSYNC. */
    String accept() throws IOException {
        cut();
        socket = listener.accept();
        socket.setSoTimeout(60_000);
        in = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
        heard.clear();
        String command = read();
        for (; !command.startsWith("PSYNC"); command = read()) {
            heard.add(command);
            write("+OK\r\n");
        }
        return command;
    }

    /** Has a server follow this one from offset 100. */
    void sync(TestServer replica, String snapshot) throws IOException {
        replica.check(replicaof());
        accept();
        sendCopy(snapshot);
        replica.awaitInfo("master_link_status", "up");
    }

    void sendCopy(String snapshot) throws IOException {
        write("\n+FULLRESYNC " + ID + " 100\r\n\n\n$" + snapshot.length() + "\r\n" + snapshot);
    }

    /** Returns once the replica has applied the commands. */
    void stream(TestServer replica, String commands) throws IOException {
        long offset = Long.parseLong(replica.client().info("slave_repl_offset"));
        write(encode(commands));
        replica.awaitInfo("slave_repl_offset", offset + encode(commands).length());
    }

    void write(String bytes) throws IOException {
        Objects.requireNonNull(socket).getOutputStream().write(bytes.getBytes(ISO_8859_1));
    }

    String read() throws IOException {
        String header = "";
        while (header.isEmpty()) {
            header = in.readLine();
        }
        List<String> words = new ArrayList<>();
        for (int i = Integer.parseInt(header.substring(1)); i > 0; i--) {
            in.readLine();
            words.add(in.readLine());
        }
        return String.join(" ", words);
    }

    void cut() throws IOException {
        if (socket != null) {
            socket.close();
        }
    }

    @Override
    public void close() throws IOException {
        try (listener) {
            cut();
        }
    }
}
