package dev.kermes.server.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.testkit.Client;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A replica that does only what the test tells it to, and shows what it is sent. */
final class Tap implements AutoCloseable {
    String id = "?";
    long offset = -2;

    private final Socket socket;
    private final InputStream in;

    Tap(int port, Object... options) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(20_000);
        in = new BufferedInputStream(socket.getInputStream());
        List<Object> words = new ArrayList<>(List.of("REPLCONF", "capa", "psync2"));
        words.addAll(List.of(options));
        send(words.toArray());
        line();
    }

    void send(Object... words) throws IOException {
        socket.getOutputStream().write(Client.encode(words).getBytes(ISO_8859_1));
    }

    /** Returns the first word of the answer. */
    String psync(String knownId, long knownOffset) throws IOException {
        send("PSYNC", knownId, knownOffset + 1);
        offset = knownOffset;
        return answer();
    }

    String answer() throws IOException {
        String[] words = line().split(" ", -1);
        id = words[1];
        offset = words[0].equals("+FULLRESYNC") ? Long.parseLong(words[2]) : offset;
        return words[0];
    }

    byte[] copy() throws IOException {
        String header = line();
        if (!header.startsWith("$EOF:")) {
            return in.readNBytes(Integer.parseInt(header.substring(1)));
        }
        byte[] mark = header.substring("$EOF:".length()).getBytes(ISO_8859_1);
        var bytes = new ByteArrayOutputStream() {
            boolean endsWithMark() {
                return count >= mark.length && Arrays.equals(buf, count - mark.length, count, mark, 0, mark.length);
            }
        };
        while (!bytes.endsWithMark()) {
            bytes.write(next());
            bytes.write(in.readNBytes(in.available()));
        }
        return Arrays.copyOf(bytes.toByteArray(), bytes.size() - mark.length);
    }

    void ack() throws IOException {
        send("REPLCONF", "ACK", offset);
    }

    /** The next commands of the stream, each as its words. */
    List<String> commands(int count) throws IOException {
        List<String> commands = new ArrayList<>();
        while (commands.size() < count) {
            List<String> words = new ArrayList<>();
            for (int left = number(); left > 0; left--) {
                int length = number();
                words.add(new String(in.readNBytes(length + 2), 0, length, ISO_8859_1));
                offset += length + 2;
            }
            commands.add(String.join(" ", words));
        }
        return commands;
    }

    /** Reads until the server closes the link, and returns what came. */
    String rest() throws IOException {
        return new String(in.readAllBytes(), ISO_8859_1);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private int number() throws IOException {
        String line = line();
        offset += line.length() + 2;
        return Integer.parseInt(line.substring(1));
    }

    private String line() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int c = next(); c != '\n' || line.isEmpty(); c = next()) {
            if (c != '\r' && c != '\n') {
                line.append((char) c);
            }
        }
        return line.toString();
    }

    private int next() throws IOException {
        int next = in.read();
        if (next < 0) {
            throw new EOFException();
        }
        return next;
    }
}
