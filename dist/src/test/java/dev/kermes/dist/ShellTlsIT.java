package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Certificates;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.Programs;
import dev.kermes.testkit.ServerProcess;
import java.util.List;
import org.junit.jupiter.api.Test;

/** TLS against a server that wants a client certificate. */
class ShellTlsIT extends ShellFixture {
    @Test
    void connectsOnlyToAServerThatItCanTrust() {
        Programs.require("openssl");
        String make = "openssl req -x509 -nodes -days 2 -keyout %1$s.key -out %1$s.crt -subj /CN=%1$s -newkey %2$s\n";
        Outcome made = sh("set -e\n"
                + make.formatted("db.test", "rsa:2048")
                + make.formatted("ec", "ec -pkeyopt ec_paramgen_curve:P-256")
                + "openssl pkey -traditional -in db.test.key -out old-rsa.key\n"
                + "openssl pkey -traditional -in ec.key -out old-ec.key\n"
                + "mkdir trusted; cp db.test.crt ec.key trusted; cat db.test.crt ec.crt > clients.crt");
        assertThat(made.status()).as(made.err()).isZero();
        int port = ServerProcess.freePort();
        assertThat(redis.run("CONFIG SET tls-cert-file db.test.crt tls-key-file db.test.key"
                        + " tls-ca-cert-file clients.crt tls-port " + port))
                .isEqualTo("+OK");
        String cli = "cli --tls -p " + port + " --cert db.test.crt --key db.test.key ";

        for (String good : List.of(
                "--cacert db.test.crt",
                "--cacertdir trusted --sni db.test --key old-rsa.key",
                "--insecure --cert ec.crt --key old-ec.key --tls-ciphersuites TLS_AES_128_GCM_SHA256")) {
            assertThat(sh(cli + good + " PING")).as(good).isEqualTo(new Outcome(0, "PONG\n", ""));
        }
        assertThat(sh(cli + "--insecure --pipe", "PING\n".repeat(50_000)).out())
                .endsWith("errors: 0, replies: 50000\n");
        for (String bad : List.of("", "--cacert ec.crt", "--cacert db.test.crt --sni other.test")) {
            assertThat(sh(cli + bad + " PING").err())
                    .as(bad)
                    .contains("TLS failed")
                    .hasLineCount(1);
        }

        redis.call(
                "CONFIG",
                "SET",
                "tls-protocols",
                "TLSv1.2",
                "tls-auth-clients",
                "no",
                "tls-ciphers",
                "ECDHE-RSA-AES256-GCM-SHA384");
        String uri = "cli --insecure -u rediss://127.0.0.1:" + port + " --tls-ciphers ";
        assertThat(sh(uri + "ECDHE-RSA-AES256-GCM-SHA384 PING").out()).isEqualTo("PONG\n");
        assertThat(sh(uri + "ECDHE-RSA-CHACHA20-POLY1305 PING").err()).contains("TLS failed");
    }

    @Test
    void readsTheFilesThatRedisCliReads() {
        Certificates.make(folder, """
                root ca; sign server ca; expire ca; authority middle ca; sign own middle
                openssl x509 -in ca.crt -trustout | cat - middle.crt > both.pem
                openssl ec -in own.key -des3 -out locked.key -passout "pass:$(printf 's\\303\\244sam')"
                mkdir retired; cp ca.old retired/ca.pem; cp ca.crt retired/ca.pem.disabled""");
        int port = ServerProcess.freePort();
        assertThat(redis.run("CONFIG SET tls-cert-file server.crt tls-key-file server.key"
                        + " tls-ca-cert-file ca.crt tls-port " + port))
                .isEqualTo("+OK");
        String cli = "cli --tls -p " + port + " --cert own.crt --tls-ciphers 'HIGH:!AES128-SHA' ";
        String locked = cli + "--key locked.key --cacert both.pem PING";

        assertThat(sh("export KERMES_KEY_PASS=$(printf 's\\303\\244sam'); " + locked))
                .isEqualTo(new Outcome(0, "PONG\n", ""));
        assertThat(sh(locked).err()).contains("Set KERMES_KEY_PASS");
        assertThat(sh(cli + "--key own.key --cacertdir retired PING").err()).contains("'CN=ca' is valid only from");
    }
}
