package dev.kermes.protocol.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.Programs;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CipherSuitesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "HIGH:!AES128-SHA",
                "HIGH:!aNULL:!MD5",
                "DEFAULT:!MEDIUM:!DSS",
                "ECDHE+AESGCM",
                "EECDH+AESGCM:EDH+AESGCM:AES256+EECDH:AES256+EDH",
                "ECDH+CHACHA20,DH+AES256 RSA+AES:!SHA1",
                "ALL:-SHA:-SHA256:ECDHE-RSA-AES128-SHA:!kRSA",
                "ALL:!AES128:AES128:!aECDSA",
                "kEECDH+aRSA:+SHA384:!CBC+SHA256@STRENGTH",
                "TLSv1.2:!aDSS:@SECLEVEL=2",
                "HIGH:!SSLv3",
                "HIGH:!TLSv1.0",
                "TLS_AES_128_GCM_SHA256:ECDHE-ECDSA-AES128-GCM-SHA256:DHE-RSA-CHACHA20-POLY1305:DES-CBC3-SHA:!CAMELLIA",
            })
    void choosesWhatOpensslDoesOfWhatBothHave(String list) throws GeneralSecurityException {
        List<String> expected = byOpenssl(list);
        expected.retainAll(chosen(""));
        List<String> actual = chosen(list);
        actual.retainAll(byOpenssl("ALL"));
        assertThat(actual).isNotEmpty().containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void keepsTheOrderThatIsAsked() throws GeneralSecurityException {
        String small = "ECDHE-RSA-AES128-GCM-SHA256";
        String large = "ECDHE-RSA-AES256-GCM-SHA384";
        assertThat(chosen(small + ":" + large + ":" + small)).containsExactly(small, large);
        assertThat(chosen(small + ":" + large + ":+AES128")).containsExactly(large, small);
        assertThat(chosen(small + ":" + large + ":@STRENGTH")).containsExactly(large, small);
    }

    @ParameterizedTest
    @ValueSource(strings = {"RC4", "HIGH:!AES:!CHACHA20", "HIGH:@FAST", "HIGH:@SECLEVEL=5", "DHE:@SECLEVEL=3"})
    void refusesWhatItCannotFollow(String list) {
        assertThatThrownBy(() -> chosen(list)).hasMessageContaining(list.replaceFirst(".*:@", "@"));
    }

    private static List<String> chosen(String list) throws GeneralSecurityException {
        SSLParameters parameters = SSLContext.getDefault().getDefaultSSLParameters();
        CipherSuites.choose(parameters, "", list);
        return new ArrayList<>(Arrays.stream(parameters.getCipherSuites())
                .filter(suite -> suite.contains("_WITH_"))
                .map(CipherSuites::opensslName)
                .toList());
    }

    private static List<String> byOpenssl(String list) {
        String names =
                Outcome.of("", Programs.require("openssl"), "ciphers", list).out();
        return new ArrayList<>(List.of(names.strip().split(":", -1)));
    }
}
