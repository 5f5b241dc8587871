package dev.kermes.shell.cluster;

import dev.kermes.shell.client.TargetOptions;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.options.CliArguments;

/** Where a node serves clients. */
record HostPort(String host, int port) {
    /** Reads {@code host:port}. An IPv6 host may have brackets, and a bus port may follow, as in CLUSTER NODES. */
    static HostPort parse(String text) {
        String address = text.replaceFirst("@.*", "");
        int colon = address.lastIndexOf(':');
        if (colon < 1) {
            throw new Failure("Invalid address format: '" + text + "' is not host:port.");
        }
        String host = address.substring(0, colon).replaceFirst("^\\[(.+)]$", "$1");
        String port = address.substring(colon + 1);
        return new HostPort(host, (int) CliArguments.integer("The port of " + host, port, 1, TargetOptions.MAX_PORT));
    }

    /** Without brackets, as nodes and redis-cli spell it. */
    @Override
    public String toString() {
        return host + ":" + port;
    }
}
