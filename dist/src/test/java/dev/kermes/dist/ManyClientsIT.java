package dev.kermes.dist;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManyClientsIT {
    private static final int DEFAULT_MAXCLIENTS = 10_000;

    @Test
    void tenThousandAreServedAndOneMoreIsTold(@TempDir Path folder) throws IOException {
        long descriptors = ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class)
                .getMaxFileDescriptorCount();
        assumeTrue(descriptors > DEFAULT_MAXCLIENTS + 500, "The limit on open files is too low");
        List<Socket> sockets = new ArrayList<>();
        try (ServerProcess server = Packaged.server(folder);
                Client operator = server.connect()) {
            Await.until("it is alone", () -> operator.info("connected_clients").equals("1"));
            while (sockets.size() < DEFAULT_MAXCLIENTS - 1) {
                Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port());
                sockets.add(socket);
                send(socket, "PING\r\n");
                expect(socket, "+PONG\r\n");
            }
            try (Client oneMore = server.connect()) {
                assertThat(oneMore.read()).hasToString("-ERR max number of clients reached");
            }
            for (int i = 0; i < sockets.size(); i++) {
                send(sockets.get(i), "SET k" + i + " v\r\nBLPOP q" + i + " 0\r\n");
            }
            for (int i = 0; i < sockets.size(); i++) {
                assertThat(operator.run("RPUSH q" + i + " x")).isEqualTo(":1");
                expect(sockets.get(i), "+OK\r\n" + Client.encode("q" + i, "x"));
            }
        } finally {
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }

    private static void send(Socket socket, String requests) throws IOException {
        socket.getOutputStream().write(requests.getBytes(US_ASCII));
    }

    private static void expect(Socket socket, String replies) throws IOException {
        assertThat(socket.getInputStream().readNBytes(replies.length()))
                .asString(US_ASCII)
                .isEqualTo(replies);
    }
}
