package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Outcome;
import org.junit.jupiter.api.Test;

/** The launcher and its class-data archive. */
class ShellLauncherIT extends ShellFixture {
    @Test
    void worksFromAnyPlaceAndRemakesItsArchiveInSilence() {
        Outcome pong = new Outcome(0, "PONG\n", "");
        String ping = "./link -p " + server.port() + " PING";
        String archived = "KERMES_JAVA_OPTS=-Xlog:class+load " + ping + " | grep 'dev.kermes.shell.Main '";
        sh("cli PING; cp -Rp \"$KERMES\" copy; ln -s copy/bin/kermes-cli link");
        assertThat(sh(ping)).isEqualTo(pong);
        assertThat(sh(archived).out()).contains("shared objects file");

        assertThat(sh("touch copy/lib/kermes-shell-*.jar; " + ping)).isEqualTo(pong);
        assertThat(sh(archived).out()).contains("shared objects file");

        String foreign = "f=copy/lib/kermes-shell.jsa; rm -f \"$f\"; echo 'from another JVM' > \"$f\"; ";
        assertThat(sh(foreign + ping)).isEqualTo(pong);

        assertThat(sh("mv copy 'a b'; ln -sf 'a b/bin/kermes-cli' link; " + ping))
                .isEqualTo(pong);
    }
}
