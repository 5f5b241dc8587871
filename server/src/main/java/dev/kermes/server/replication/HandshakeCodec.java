package dev.kermes.server.replication;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.CommandEncoder;
import dev.kermes.server.net.PeerConnection;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** How a replica speaks to its primary outside the stream: it sends commands, and reads answers of one line. */
final class HandshakeCodec {
    private static final int LONGEST_LINE = 4096;

    private HandshakeCodec() {}

    static void send(PeerConnection connection, String command, Object... words) {
        connection.send(new CommandEncoder()
                .encode(
                        command,
                        Arrays.stream(words)
                                .map(word -> Slice.of(word.toString()))
                                .toList()));
    }

    /** Null until a line is whole. Empty ones only show that the primary is alive, and are passed over. */
    static @Nullable String readLine(PeerConnection connection) throws IOException {
        Slice input = connection.input();
        int start = 0;
        for (int i = 0; i < input.length(); i++) {
            if (input.at(i) == '\n') {
                String text = input.part(start, i).toString().strip();
                start = i + 1;
                if (!text.isEmpty()) {
                    connection.consume(start);
                    return text;
                }
            } else if (i - start > LONGEST_LINE) {
                throw new IOException("Bad protocol from MASTER: its answer has no end");
            }
        }
        connection.consume(start);
        return null;
    }
}
