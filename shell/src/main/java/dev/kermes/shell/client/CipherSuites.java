package dev.kermes.shell.client;

import dev.kermes.shell.io.Failure;
import dev.kermes.shell.options.Arguments;
import dev.kermes.shell.options.CommonOption;
import java.util.List;
import java.util.stream.Stream;

/** Picks Java's cipher suites by the names that OpenSSL has for them. */
final class CipherSuites {
    private CipherSuites() {}

    static String[] choose(List<String> available, Arguments arguments) {
        // Only the suites before TLS 1.3 name a key exchange, and then WITH.
        Stream<String> newer = available.stream().filter(suite -> !suite.contains("_WITH_"));
        Stream<String> older = available.stream().filter(suite -> suite.contains("_WITH_"));
        return Stream.concat(
                        named(newer.toList(), arguments, CommonOption.CIPHER_SUITES),
                        named(older.toList(), arguments, CommonOption.CIPHERS))
                .toArray(String[]::new);
    }

    private static Stream<String> named(List<String> suites, Arguments arguments, CommonOption option) {
        if (!arguments.has(option)) {
            return suites.stream();
        }
        return Stream.of(arguments.text(option, "").split(":", -1))
                .map(name -> suites.stream()
                        .filter(suite ->
                                suite.equals(name) || opensslName(suite).equals(name))
                        .findFirst()
                        .orElseThrow(() -> new Failure(option.label() + " takes full names of ciphers, such as "
                                + opensslName(suites.get(0)) + ", and does not know '" + name + "'.")));
    }

    private static String opensslName(String suite) {
        if (!suite.contains("_WITH_")) {
            return suite;
        }
        return suite.replaceAll("^TLS_(RSA_WITH_)?|_WITH|_CBC|(?<=POLY1305)_SHA256|(?<=AES)_", "")
                .replace('_', '-');
    }
}
