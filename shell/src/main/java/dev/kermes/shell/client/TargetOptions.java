package dev.kermes.shell.client;

import dev.kermes.protocol.NameCache;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.io.Terminals;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.CliOption;
import dev.kermes.shell.options.CommonOption;
import dev.kermes.shell.options.ProcessBytes;
import java.io.IOException;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the {@link Target} from a command line. */
public final class TargetOptions {
    public static final int MAX_PORT = 65535;

    private TargetOptions() {}

    public static Target from(CliArguments arguments, Stdio stdio) throws IOException {
        long timeoutNs = arguments.durationNs(CommonOption.TIMEOUT, 0);
        ServerEndpoint endpoint = new ServerEndpoint(
                arguments.text(CommonOption.HOST, "127.0.0.1"),
                (int) arguments.integer(CommonOption.PORT, 6379, 1, MAX_PORT),
                arguments.text(CommonOption.SOCKET, ""),
                arguments.oneOf(CommonOption.IPV4, CommonOption.IPV6) == CommonOption.IPV6,
                0,
                arguments.oneOf(CommonOption.TLS, CommonOption.SOCKET) == CommonOption.TLS
                        ? new TlsConnector(arguments, () -> keyPassphrase(stdio))
                        : null);
        if (hasLetter(endpoint.host())) { // An address is spared the classes that this loads.
            NameCache.turnOff();
        }
        long database = arguments.integer(CommonOption.DATABASE, 0, 0, Integer.MAX_VALUE);
        Request login = login(arguments, CommonOption.USER, password(arguments, stdio));
        return new Target(endpoint.withTimeout(timeoutNs), login, Long.toString(database));
    }

    private static boolean hasLetter(String host) {
        return !host.toLowerCase(Locale.ROOT).equals(host.toUpperCase(Locale.ROOT));
    }

    /** The AUTH command for a password, which may be empty, and for the user if that option was given. */
    public static @Nullable Request login(CliArguments arguments, CliOption user, String password) {
        if (arguments.has(user)) {
            // With no password, this still works for a user that needs none, and never runs as another.
            return Requests.of("AUTH", arguments.text(user, ""), password);
        }
        return password.isEmpty() ? null : Requests.of("AUTH", password);
    }

    private static String password(CliArguments arguments, Stdio stdio) throws IOException {
        if (arguments.has(CommonOption.ASK_PASSWORD)) {
            return askPassword(stdio);
        }
        if (!arguments.has(CommonOption.PASSWORD)) {
            return Objects.requireNonNullElse(ProcessBytes.variable("REDISCLI_AUTH"), "");
        }
        if (!arguments.has(CommonOption.NO_AUTH_WARNING)) {
            stdio.warn("Warning: other users of this machine can see a password given with -a or -u."
                    + " Set REDISCLI_AUTH instead.");
        }
        return arguments.text(CommonOption.PASSWORD, "");
    }

    private static String keyPassphrase(Stdio stdio) throws IOException {
        String given = ProcessBytes.variable("KERMES_KEY_PASS");
        if (given != null) {
            return given;
        }
        if (!stdio.inIsTerminal()) {
            throw new Failure("The key is encrypted. Set KERMES_KEY_PASS to its passphrase.");
        }
        stdio.warn("The key is encrypted.");
        return Terminals.askPassword();
    }

    public static String askPassword(Stdio stdio) throws IOException {
        return stdio.inIsTerminal() ? Terminals.askPassword() : firstLine(stdio);
    }

    /** Reads byte by byte, because commands may follow. */
    private static String firstLine(Stdio stdio) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = stdio.in().read();
                next != '\n' && next >= 0;
                next = stdio.in().read()) {
            line.append((char) next);
        }
        if (line.isEmpty()) {
            throw new Failure("--askpass found no password on standard input.");
        }
        return line.substring(0, line.length() - (line.charAt(line.length() - 1) == '\r' ? 1 : 0));
    }
}
