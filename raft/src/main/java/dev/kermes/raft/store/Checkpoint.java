package dev.kermes.raft.store;

import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.protocol.TermIndex;

/**
 * A place in a group's log, with all that a snapshot needs besides the data.
 *
 * @param number that of the last batch of effects up to here
 * @param configuration the last entry up to here that lists the members
 */
public record Checkpoint(UUID group, long term, long index, long number, LogEntryProto configuration) {
    /** Where a group begins. Every member starts from a snapshot, so every entry has one before it. */
    public static Checkpoint first(List<RaftPeer> members, long number) {
        LogEntryProto configuration = LogEntryProto.newBuilder()
                .setTerm(1)
                .setIndex(1)
                .setConfigurationEntry(RaftConfigurationProto.newBuilder()
                        .addAllPeers(
                                members.stream().map(RaftPeer::getRaftPeerProto).toList()))
                .build();
        return new Checkpoint(UUID.randomUUID(), 1, 1, number, configuration);
    }

    /** Reads what {@link #encode} gave. */
    public static Checkpoint decode(String text) throws IOException {
        String[] words = text.split(" ", -1);
        try {
            return new Checkpoint(
                    UUID.fromString(words[0]),
                    Long.parseLong(words[1]),
                    Long.parseLong(words[2]),
                    Long.parseLong(words[3]),
                    LogEntryProto.parseFrom(Base64.getDecoder().decode(words[4])));
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new IOException("a snapshot's place in the log is malformed", e);
        }
    }

    public String encode() {
        return group + " " + term + " " + index + " " + number + " "
                + Base64.getEncoder().encodeToString(configuration.toByteArray());
    }

    public TermIndex termIndex() {
        return TermIndex.valueOf(term, index);
    }
}
