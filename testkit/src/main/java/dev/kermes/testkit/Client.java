package dev.kermes.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import javax.net.SocketFactory;

/**
 * A RESP client that shares no code with the product, so that it can judge it. Each char stands for one byte.
 *
 * <p>Replies are shown as text that keeps their wire type: {@code +OK}, {@code -ERR no}, {@code :1}, {@code "bulk"},
 * {@code nil}, {@code nil-array}, {@code [:1, "a"]}, and for RESP3 {@code _}, {@code ,1.5}, {@code #t}, {@code
 * ="txt:a"}, {@code %["k", "v"]}, {@code ~["a"]} and {@code >["message"]}.
 */
public final class Client implements AutoCloseable {
    /** One reply: its type byte, then the text of a scalar or the items of an aggregate. */
    public record Value(char type, String text, List<Value> items) {
        @Override
        public String toString() {
            return switch (type) {
                case '$' -> '"' + text + '"';
                case '=' -> "=\"" + text + '"';
                case '*' -> items.toString();
                case '%', '~', '>' -> type + items.toString();
                case 'n' -> text;
                default -> type + text;
            };
        }

        public List<String> texts() {
            return items.stream().map(Value::text).collect(Collectors.toList());
        }
    }

    private final Socket socket;
    private final InputStream in;
    private final OutputStream out;

    public Client(int port) {
        this(SocketFactory.getDefault(), port);
    }

    public Client(SocketFactory sockets, int port) {
        try {
            socket = sockets.createSocket(InetAddress.getLoopbackAddress(), port);
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(60_000);
            in = new BufferedInputStream(socket.getInputStream());
            out = new BufferedOutputStream(socket.getOutputStream(), 1 << 16);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A reply that takes longer is an {@link UncheckedIOException}. */
    public Client setTimeoutMs(int timeoutMs) {
        return attempt(() -> socket.setSoTimeout(timeoutMs));
    }

    /** Runs a command whose arguments are separated by single spaces, and shows the reply. */
    public String run(String line) {
        return call((Object[]) line.split(" ", -1)).toString();
    }

    public Value call(Object... words) {
        return send(words).read();
    }

    /** Queues a command; it leaves with the next {@link #flush} or {@link #read}. */
    public Client send(Object... words) {
        return write(encode(words));
    }

    public static String encode(Object... words) {
        StringBuilder request = new StringBuilder("*" + words.length + "\r\n");
        for (Object word : words) {
            String text = word.toString();
            request.append('$')
                    .append(text.length())
                    .append("\r\n")
                    .append(text)
                    .append("\r\n");
        }
        return request.toString();
    }

    /** Queues bytes as they are. */
    public Client write(String bytes) {
        return attempt(() -> out.write(bytes.getBytes(ISO_8859_1)));
    }

    public Client flush() {
        return attempt(out::flush);
    }

    /** Ends the input of the server, as {@code nc} does, while replies can still be read. */
    public Client finishSending() {
        return flush().attempt(socket::shutdownOutput);
    }

    public Value read() {
        try {
            out.flush();
            return readValue();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** How many bytes have come and are not read yet. */
    public int available() {
        try {
            return in.available();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads until the server closes the connection, and returns how many bytes came first. */
    public long awaitClose() {
        long count = 0;
        try {
            out.flush();
            byte[] chunk = new byte[1 << 16];
            for (int n = in.read(chunk); n >= 0; n = in.read(chunk)) {
                count += n;
            }
            return count;
        } catch (SocketException reset) {
            return count;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The value of one field of INFO. */
    public String info(String field) {
        return call("INFO", "everything")
                .text()
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .map(line -> line.substring(field.length() + 1))
                .findFirst()
                .orElseThrow(() -> new AssertionError("INFO has no " + field));
    }

    @Override
    public void close() {
        attempt(socket::close);
    }

    private Value readValue() throws IOException {
        String line = readLine();
        char type = line.charAt(0);
        String rest = line.substring(1);
        if (rest.equals("-1") && (type == '$' || type == '*')) {
            return new Value('n', type == '$' ? "nil" : "nil-array", List.of());
        }
        if (type == '$' || type == '=') {
            String text = new String(in.readNBytes(Integer.parseInt(rest)), ISO_8859_1);
            if (!readLine().isEmpty()) {
                throw new IOException("A bulk string is longer than announced");
            }
            return new Value(type, text, List.of());
        }
        if ("*%~>".indexOf(type) < 0) {
            return new Value(type, rest, List.of());
        }
        List<Value> items = new ArrayList<>();
        for (int left = Integer.parseInt(rest) * (type == '%' ? 2 : 1); left > 0; left--) {
            items.add(readValue());
        }
        return new Value(type, "", items);
    }

    private String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("The server closed the connection");
            }
            line.append((char) next);
        }
        return line.substring(0, line.length() - 1);
    }

    private interface Step {
        void run() throws IOException;
    }

    private Client attempt(Step step) {
        try {
            step.run();
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
