package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kermes.testkit.Outcome;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The launcher's search for Java, and its class-data archive. It runs in a copy that has no cache of its own. */
class ShellLauncherIT extends ShellFixture {
    private static final Outcome PONG = new Outcome(0, "PONG\n", "");

    private String ping;

    @BeforeEach
    void install() {
        ping = "XDG_CACHE_HOME=$cache_home ./link -p " + server.port() + " PING";
        sh("mkdir copy; cp -Rp \"$KERMES/bin\" \"$KERMES/lib\" copy; ln -s copy/bin/kermes-cli link");
    }

    @Test
    void remakesItsArchiveInSilenceAfterAnUpgradeOrAMove() {
        for (String change : new String[] {"", "touch -t 200001010000 copy/lib/*.jar", "mv copy moved"}) {
            sh(change + "\nln -sf \"$(ls -d */bin)/kermes-cli\" link");
            assertThat(sh(ping)).as(change).isEqualTo(PONG);
            assertThat(sh("KERMES_JAVA_OPTS=-Xlog:class+load " + ping + " | grep 'dev.kermes.shell.Main '")
                            .out())
                    .as(change)
                    .contains("shared objects file");
        }
        assertThat(sh("ls .cache/kermes; find moved -name 'shell-*'").out().lines())
                .hasSize(2);

        String spoil = "f=$(ls .cache/kermes/*.jsa); mv $f was; echo 'from another JVM' > $f; touch -r was $f; ";
        assertThat(sh(spoil + ping)).isEqualTo(PONG);
    }

    @Test
    void keepsNoArchiveWhereOthersCanWrite() {
        assertThat(sh("mkdir -m 1777 shared; cache_home=$PWD/shared; " + ping)).isEqualTo(PONG);
        assertThat(sh("HOME=$PWD/shared; " + ping)).isEqualTo(PONG);
        assertThat(folder.resolve("shared")).isEmptyDirectory();
    }

    @Test
    void usesNoArchiveThatOthersCanChange() {
        sh("mkdir -m 755 above above/base");
        String inCache = "cache_home=$PWD/above/base; ";
        assertThat(usesArchive(inCache)).isTrue();
        for (String path : List.of("above/base/kermes/*.jsa", "above/base/kermes", "above")) {
            assertThat(usesArchive(inCache + "chmod g+w " + path + "; "))
                    .as(path)
                    .isFalse();
            sh("chmod g-w " + path);
        }
        assertThat(usesArchive(inCache + "chmod 1777 above; ")).isTrue();
        if (isRoot()) {
            assertThat(usesArchive(inCache + "chown 12345 above; ")).isFalse();
        }

        String noCache = "cache_home=/nowhere/at/all; ";
        assertThat(usesArchive(noCache + "mv above/base/kermes copy/cache; ")).isTrue();
        assertThat(usesArchive(noCache + "chmod 1777 copy/cache; ")).isFalse();
        if (isRoot()) {
            assertThat(usesArchive(noCache + "chmod 755 copy/cache; chown -R 12345 copy/cache; "))
                    .isFalse();
            assertThat(usesArchive(noCache + "chown -R 12345 copy; ")).isTrue();
        }
    }

    @Test
    void keepsNoHistoryWhereAnotherUserDecides() {
        assumeTrue(isRoot(), "Only root can give a file away");
        sh("echo precious > own; chmod 644 own; ln -s own planted; touch theirs; mkdir home;"
                + " chown -h 12345 planted theirs home");
        for (String file : List.of("planted", "theirs", "home/history")) {
            try (ShellScreen screen = new ShellScreen(this, "export REDISCLI_HISTFILE=" + file + "; cli")) {
                screen.awaitEnd(">").type("ping\n").await("PONG").await("history is not being saved");
            }
        }
        assertThat(sh("cat own theirs; ls home; find own -perm 644").out()).isEqualTo("precious\nown\n");
    }

    @Test
    void saysWhatToInstall() {
        String old = "mkdir -p old/bin; echo '#!/bin/sh' > old/bin/java; chmod +x old/bin/java; JAVA_HOME=$PWD/old ";
        assertRefused("JAVA_HOME= PATH=$PWD ", "found none");
        assertRefused(old, "old/bin/java does not run");
        sh("echo 'echo java version \\\"1.8.0_402\\\" >&2' >> old/bin/java");
        assertRefused("JAVA_HOME=$PWD/old ", "is Java 1.8.0_402");
        sh("echo 'JAVA_VERSION=\"11.0.2\"' > old/release");
        assertRefused("JAVA_HOME=$PWD/old ", "is Java 11.0.2");
    }

    private boolean usesArchive(String before) {
        String loaded = sh(before + "KERMES_JAVA_OPTS=-Xlog:class+load " + ping).out();
        assertThat(loaded).contains("PONG");
        return loaded.contains("dev.kermes.shell.Main source: shared objects file");
    }

    private boolean isRoot() {
        return sh("id -u").out().equals("0\n");
    }

    private void assertRefused(String setting, String reason) {
        Outcome outcome = sh(setting + "copy/bin/kermes-check-rdb --version");
        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).startsWith("Kermes needs Java 17").contains(reason, "apt install");
    }
}
