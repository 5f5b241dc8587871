package dev.kermes.server.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.Programs;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class SecureLinksTest extends SentinelFixture {
    @Test
    void sentinelsReachServersAndEachOtherByTlsAsTheirOwnUser() throws IOException {
        String make = "req -x509 -nodes -days 2 -keyout own.key -out own.crt -subj /CN=own -newkey rsa:2048";
        ProcessBuilder openssl = new ProcessBuilder((Programs.require("openssl") + " " + make).split(" ", -1));
        assertThat(Outcome.of("", openssl.directory(folder.toFile())).status()).isZero();
        Path certificate = folder.resolve("own.crt");
        Path key = folder.resolve("own.key");
        int serverPort = ServerProcess.freePort();
        primary.check("CONFIG SET tls-cert-file %1$s tls-ca-cert-file %1$s tls-key-file %2$s tls-port %3$d"
                .formatted(certificate, key, serverPort));
        String config = """
                tls-cert-file own.crt
                tls-ca-cert-file own.crt
                tls-key-file own.key
                tls-replication yes
                user default off
                user peer on >secret +@all &*
                sentinel sentinel-user peer
                sentinel sentinel-pass secret
                sentinel monitor g 127.0.0.1 %d 2
                """.formatted(serverPort);
        try (TestServer one = startWithTls(config)) {
            one.check("AUTH peer secret");
            runUntil(
                    one,
                    "it listens for hellos",
                    () -> primary.run("PUBSUB CHANNELS").contains("hello"));
            fileName = "other.conf";
            try (TestServer other = startWithTls(config)) {
                other.check("AUTH peer secret");
                runUntil(one, "it is let in by the other", () -> {
                    String clients = other.run("CLIENT LIST");
                    return clients.matches("(?s).*name=sentinel-\\w{8}-cmd [^\n]*user=peer.*");
                });
                runUntil(
                        one,
                        "it has the server's INFO",
                        () -> field(one, "runid").equals(primary.client().info("run_id")));
            }
        }
    }

    @Test
    void aServerKeepsTheNameThatIsCheckedWhenItIsPromotedByAddress() throws IOException {
        try (TestServer other = new TestServer();
                TestServer sentinel = start("sentinel resolve-hostnames yes\nsentinel monitor g localhost PORT 2\n")) {
            runUntil(sentinel, "it is connected", () -> field(sentinel, "flags").equals("master"));
            String hello = "PUBLISH __sentinel__:hello 127.0.0.1,0," + ID + ",%1$d,g,127.0.0.1,%2$d,%1$d";
            sentinel.check(hello.formatted(1, other.port()));
            assertThat(field(sentinel, "port")).isEqualTo("" + other.port());
            sentinel.check(hello.formatted(2, primary.port()));
            assertThat(file()).content().contains(withPort("sentinel monitor g localhost PORT 2"));
        }
    }

    /** The plain port is for the test alone. */
    private TestServer startWithTls(String config) throws IOException {
        return start(config, "--tls-port", "" + ServerProcess.freePort(), "--port", "" + ServerProcess.freePort());
    }
}
