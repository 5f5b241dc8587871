package dev.kermes.server.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TcpListenerTest {
    @ParameterizedTest
    @CsvSource({
        "0.0.0.0, 127.0.0.1, true",
        "0.0.0.0, ::ffff:127.0.0.1, true",
        "0.0.0.0, ::1, false",
        "::, 127.0.0.1, false",
        "0.0.0.0 ::, ::1, true",
        "0.0.0.0 ::1, ::1, true",
    })
    void aWildcardStandsForOneVersionOfIp(String bind, String local, boolean served) throws UnknownHostException {
        List<InetAddress> named = Stream.of(bind.split(" ", -1))
                .map(NetUtil::createInetAddressFromIpAddressString)
                .toList();
        assertThat(TcpListener.isNamed(InetAddress.getByName(local), named)).isEqualTo(served);
    }

    @ParameterizedTest
    @ValueSource(strings = {"io_uring", "epoll", "nio"})
    void movesAtRunTimeOrStaysWhereItWas(String transport) {
        assumeTrue(Transport.allowedBy(transport).get(0).isAvailable(), "This system lacks " + transport);
        try (TestServer server = new TestServer("--transport", transport);
                TestServer other = new TestServer()) {
            assertThat(server.run("CONFIG SET port " + other.port()))
                    .contains("Unable to listen on this port", "in use");
            TestServer.check(server.connect(), "PING -> +PONG");

            // Input that comes while the command waits for its sockets must not disturb the requests around it.
            int port = ServerProcess.freePort();
            server.client().send("CONFIG", "SET", "port", port, "bind", "127.0.0.1 -::1");
            for (int i = 0; i < 20_000; i++) {
                server.client().send("INCR", "n");
            }
            assertThat(server.client().read()).hasToString("+OK");
            for (int i = 1; i <= 20_000; i++) {
                assertThat(server.client().read()).hasToString(":" + i);
            }
            assertThatThrownBy(server::connect).hasMessageContaining("refused");
            try (Client moved = new Client(port)) {
                assertThat(moved.info("tcp_port")).isEqualTo("" + port);
            }
        }
    }
}
