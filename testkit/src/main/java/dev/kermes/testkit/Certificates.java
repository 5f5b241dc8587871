package dev.kermes.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;

/** Has OpenSSL make certificates and keys, as NAME.crt and NAME.key. */
public final class Certificates {
    private static final String FUNCTIONS = """
            set -e
            root() {
                n=$1; shift
                case $* in *-newkey*) kind= ;; *) kind="-newkey ec -pkeyopt ec_paramgen_curve:P-256" ;; esac
                openssl req -x509 -nodes -days 30 -keyout $n.key -out $n.crt -subj /CN=$n $kind "$@"
            }
            authority() { n=$1 by=$2; shift 2; root $n -CA $by.crt -CAkey $by.key "$@"; }
            sign() { authority "$@" -addext basicConstraints=CA:FALSE; }
            expire() { openssl x509 -in $1.crt -key $1.key -days -1 -out $1.old; }
            """;

    private Certificates() {}

    /**
     * Runs a script for sh, which has {@code root NAME}, {@code authority NAME ISSUER} and {@code sign NAME ISSUER},
     * each with further options of {@code openssl req}. {@code expire NAME} makes NAME.old, a root's expired twin.
     */
    public static void make(Path folder, String script) {
        Programs.require("openssl");
        Outcome made = Outcome.of("", new ProcessBuilder("sh", "-c", FUNCTIONS + script).directory(folder.toFile()));
        assertEquals(0, made.status(), made.err());
    }
}
