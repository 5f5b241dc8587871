package dev.kermes.server.replication;

/** Where a server listens. */
record PrimaryAddress(String host, int port) {
    boolean isAt(String otherHost, int otherPort) {
        return host.equalsIgnoreCase(otherHost) && port == otherPort;
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
