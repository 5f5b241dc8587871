package dev.kermes.protocol.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.testkit.Certificates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AuthoritiesTest {
    @TempDir
    static Path folder;

    private Instant now = Instant.now();

    @BeforeAll
    static void makeCertificates() {
        Certificates.make(folder, """
                root ca -days 2; sign leaf ca; authority middle ca; sign below middle
                openssl x509 -in ca.crt -key ca.key -days 30 -out renewed.crt
                root namesake -subj /CN=ca
                openssl x509 -in ca.crt -trustout -setalias ours -out alias.crt
                openssl x509 -in ca.crt -addtrust serverAuth -out servers.crt
                openssl x509 -in middle.crt -addreject anyExtendedKeyUsage -out rejected.crt
                sed 's/^/# /' ca.crt | cat - namesake.crt > commented.crt
                sign named ca -subj /CN=common.test \\
                    -addext 'subjectAltName=DNS:DB.test,DNS:*.fleet.test,DNS:*.org,DNS:redis_1,IP:10.0.0.1,IP:fd00::1'
                sign common ca -subj '/O=x,CN=other.test/CN=common.test'""");
    }

    @Test
    void anAuthorityCountsOnlyWhileItIsValid() throws GeneralSecurityException, IOException {
        X509TrustManager trust = trusting("ca namesake");
        for (int days : new int[] {3, -1}) {
            now = Instant.now();
            trust.checkClientTrusted(chain("leaf"), "EC");
            now = now.plus(Duration.ofDays(days));
            assertThatThrownBy(() -> trust.checkClientTrusted(chain("leaf ca"), "EC"))
                    .hasMessageContaining("'CN=ca' is valid only from");
            assertThatThrownBy(() -> trust.checkServerTrusted(chain("leaf"), "UNKNOWN"))
                    .hasMessageContaining("'CN=ca' is valid only from");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ca renewed, leaf, true",
        "renewed ca, leaf ca, true",
        "ca middle, below, false",
        "ca middle namesake, below middle, false",
        "ca middle renewed, below, true",
        "middle, below, true",
        "ca, ca, false",
    })
    void afterTheFirstRootHasExpired(String trusted, String shown, boolean admitted)
            throws GeneralSecurityException, IOException {
        now = now.plus(Duration.ofDays(3));
        assertThat(admits(trusting(trusted), shown)).isEqualTo(admitted);
    }

    @ParameterizedTest
    @CsvSource({
        "alias, leaf, true",
        "servers, leaf, false",
        "ca rejected, below middle, false",
        "ca rejected, leaf, true",
        "commented, leaf, false",
    })
    void followsWhatAFileSaysOfACertificate(String trusted, String shown, boolean admitted)
            throws GeneralSecurityException, IOException {
        assertThat(admits(trusting(trusted), shown)).isEqualTo(admitted);
    }

    @ParameterizedTest
    @CsvSource({
        "ca.pem, true",
        "our ca.CRT, true",
        "ca.cer, true",
        "5ed36f99.0, true",
        "old.pem.disabled, false",
        "ca.pem~, false",
        "ca.crt.1, false",
        ".ca.pem, false",
        "5ed36f99.0.bak, false",
    })
    void aFolderCountsFilesByTheirNames(String name, boolean counts, @TempDir Path authorities)
            throws GeneralSecurityException, IOException {
        Files.copy(folder.resolve("ca.crt"), authorities.resolve(name));
        X509TrustManager trust = Credentials.authorities(folder.resolve("namesake.crt"), authorities)[0];
        assertThat(admits(trust, "leaf")).isEqualTo(counts);
    }

    @ParameterizedTest
    @CsvSource({
        "named, db.TEST., '', true",
        "named, a.fleet.test, '', true",
        "named, redis_1, '', true",
        "named, fleet.test, '', false",
        "named, a.b.fleet.test, '', false",
        "named, any.org, '', false",
        "named, common.test, '', false",
        "common, common.test, '', true",
        "common, other.test, '', false",
        "common, LOCALHOST, '', true",
        "common, 10.0.0.1, localhost, true",
        "common, ::1, 10.0.0.1, true",
        "common, 10.0.0.1, db.test, false",
        "common, localhost, db.test, false",
        "common, db.test, common.test, false",
        "named, 10.0.0.2, db.test, true",
        "named, 10.0.0.1, other.test, true",
        "named, fd00:0::1, other.test, true",
    })
    void aServerMustProveTheNameThatLedToIt(String shown, String host, String origin, boolean trusted)
            throws GeneralSecurityException, IOException {
        List<String> expected = HostNames.expected(host, origin.isEmpty() ? List.of() : List.of(origin));
        X509TrustManager trust = new HostNames(trusting("ca"), expected, "the way out");
        if (trusted) {
            trust.checkServerTrusted(chain(shown), "UNKNOWN");
        } else {
            assertThatThrownBy(() -> trust.checkServerTrusted(chain(shown), "UNKNOWN"))
                    .hasMessageContainingAll("not for " + host, "the way out");
        }
    }

    private X509TrustManager trusting(String names) throws GeneralSecurityException, IOException {
        return new Authorities(read(names), () -> now);
    }

    private static boolean admits(X509TrustManager trust, String names) throws GeneralSecurityException, IOException {
        X509Certificate[] chain = chain(names);
        try {
            trust.checkClientTrusted(chain, "EC");
            return true;
        } catch (CertificateException refused) {
            return false;
        }
    }

    private static X509Certificate[] chain(String names) throws GeneralSecurityException, IOException {
        return read(names).stream().map(StoredCertificate::certificate).toArray(X509Certificate[]::new);
    }

    private static List<StoredCertificate> read(String names) throws GeneralSecurityException, IOException {
        List<StoredCertificate> all = new ArrayList<>();
        for (String name : names.split(" ", -1)) {
            all.addAll(StoredCertificate.read(folder.resolve(name + ".crt")));
        }
        return all;
    }
}
