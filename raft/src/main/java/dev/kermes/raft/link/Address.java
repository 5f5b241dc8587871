package dev.kermes.raft.link;

import java.util.Comparator;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.ratis.protocol.RaftPeer;

/** Where clients reach a member. Other members reach it 10000 ports higher. */
public record Address(String host, int port) implements Comparable<Address> {
    public static final int MEMBERS_ABOVE_PORT = 10_000;

    private static final Pattern FORM = Pattern.compile("(?:\\[([0-9a-f:.]{2,45})]|([a-z0-9._-]{1,253})):(\\d{1,5})");

    /** Throws {@link IllegalArgumentException}, with a reason for users. */
    public static Address parse(String text) {
        Matcher parts = FORM.matcher(text.toLowerCase(Locale.ROOT));
        int port = parts.matches() ? Integer.parseInt(parts.group(3)) : 0;
        if (port < 1 || port + MEMBERS_ABOVE_PORT > 65_535) {
            throw new IllegalArgumentException("a member is given as host:port, with a port from 1 to 55535");
        }
        return new Address(parts.group(1) != null ? parts.group(1) : parts.group(2), port);
    }

    public static Address of(RaftPeer member) {
        return parse(member.getAddress());
    }

    @Override
    public int compareTo(Address other) {
        return Comparator.comparing(Address::host)
                .thenComparingInt(Address::port)
                .compare(this, other);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
