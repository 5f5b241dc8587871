package dev.kermes.raft.node;

import dev.kermes.raft.link.Address;
import dev.kermes.raft.link.Frame;
import dev.kermes.raft.link.Link;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.ratis.protocol.RaftPeer;
import org.jspecify.annotations.Nullable;

/**
 * What a server says of itself to another.
 *
 * @param group null while it belongs to none
 * @param seed the checksum of its RDB file for a new group to start with, or null if it has none
 * @param members its {@code raft-members}, sorted
 */
public record Greeting(
        String id,
        Address address,
        @Nullable UUID group,
        @Nullable String seed,
        List<Address> members) {
    private static final String NONE = "-";

    public static Greeting ask(Link link) throws IOException {
        List<String> words = List.of(link.call(Frame.Kind.GREETING, "").text().split(" ", -1));
        try {
            return new Greeting(
                    words.get(0),
                    Address.parse(words.get(1)),
                    words.get(2).equals(NONE) ? null : UUID.fromString(words.get(2)),
                    words.get(3).equals(NONE) ? null : words.get(3),
                    words.stream().skip(4).map(Address::parse).toList());
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new IOException("its greeting is malformed", e);
        }
    }

    public boolean hasSeed() {
        return seed != null;
    }

    public RaftPeer peer() {
        return RaftPeer.newBuilder().setId(id).setAddress(address.toString()).build();
    }

    String encode() {
        return id + " " + address + " " + (group == null ? NONE : group) + " " + (seed == null ? NONE : seed)
                + members.stream().map(member -> " " + member).collect(Collectors.joining());
    }
}
