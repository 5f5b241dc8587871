package dev.kermes.server.cluster.bus;

/** Where a node listens: for plain clients, for TLS clients, and for other nodes. 0 if it does not, or is not known. */
public record Ports(int plain, int tls, int bus) {
    /** How far above the clients' port the bus is, unless something says otherwise. */
    public static final int BUS_OFFSET = 10_000;

    static final int MAX = 65_535;
    static final Ports NONE = new Ports(0, 0, 0);

    /** Messages and the file name first the port of the kind that the bus itself uses. */
    static Ports of(boolean isMainTls, int main, int other, int bus) {
        return isMainTls ? new Ports(other, main, bus) : new Ports(main, other, bus);
    }

    public int client(boolean overTls) {
        return overTls ? tls : plain;
    }
}
