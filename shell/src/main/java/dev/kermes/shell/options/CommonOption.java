package dev.kermes.shell.options;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The options that every program takes: how to reach a server, mostly. */
public enum CommonOption implements CliOption {
    HOST("-h <host>  The server's name or address. Default: 127.0.0.1."),
    PORT("-p <port>  The server's port. Default: 6379."),
    SOCKET("-s <path>  A Unix socket, in place of host and port."),
    URI("-u <uri>  redis://[[user:]password@]host[:port][/database], or rediss:// for TLS."),
    PASSWORD("-a|--pass <password>  The password. The variable REDISCLI_AUTH keeps it out of the process list."),
    USER("--user <name>  The ACL user that the password belongs to."),
    ASK_PASSWORD("--askpass  Read the password from the terminal, or from the first line of input."),
    NO_AUTH_WARNING("--no-auth-warning  Do not warn about a password among the arguments."),
    DATABASE("-n <database>  The number of the database."),
    TIMEOUT("-t <seconds>  Give up connecting after this long. Default: 0, never."),
    IPV4("-4  Prefer the host's IPv4 addresses."),
    IPV6("-6  Prefer the host's IPv6 addresses."),
    TLS("--tls  Connect with TLS."),
    SNI("--sni <name>  The server name to ask for, and to expect in the certificate."),
    CA_FILE("--cacert <file>  Trust these PEM certificates in place of the system's."),
    CA_FOLDER("--cacertdir <folder>  Trust the PEM certificates in this folder."),
    VERIFY_HOSTNAME(
            "--tls-verify-hostname <yes|no>  Whether the certificate must have the server's host name. Default: yes."),
    INSECURE("--insecure  Accept any certificate."),
    CERTIFICATE("--cert <file>  The client's certificate, in PEM."),
    KEY("--key <file>  The client's private key, in PEM. Its passphrase is KERMES_KEY_PASS, or is asked for."),
    CIPHERS("--tls-ciphers <list>  The TLS 1.2 ciphers to offer, separated by colons."),
    CIPHER_SUITES("--tls-ciphersuites <list>  The TLS 1.3 cipher suites to offer, separated by colons."),
    HELP("--help  Show this text."),
    VERSION("-v|--version  Show the version.");

    private final String description;

    CommonOption(String description) {
        this.description = description;
    }

    @Override
    public String description() {
        return description;
    }

    /** These options, then a program's own. */
    public static List<CliOption> and(CliOption[] own) {
        List<CliOption> all = new ArrayList<>(List.of(values()));
        Collections.addAll(all, own);
        return all;
    }
}
