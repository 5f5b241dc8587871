package dev.kermes.raft.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.Parser;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/** One message on a link. */
@SuppressWarnings("ArrayRecordComponent") // Frames are never compared.
public record Frame(Kind kind, byte[] body) {
    /** The order is part of the protocol. */
    public enum Kind {
        REPLY,
        /** In place of a reply, with the reason as text. */
        REFUSAL,
        HANDSHAKE,
        /** Asks who the member is. */
        GREETING,
        /** Asks for its snapshot. The replies are its checkpoint, its bytes in pieces, and an empty one. */
        SNAPSHOT,
        APPEND,
        /** An append with no entries, from a leader whose log no longer has those that the follower lacks. */
        OFFER,
        VOTE,
        START_ELECTION
    }

    public String text() {
        return new String(body, UTF_8);
    }

    /** The entries of the result point into the body, and are not copied. */
    public <T> T parse(Parser<T> parser) throws IOException {
        CodedInputStream in = UnsafeByteOperations.unsafeWrap(body).newCodedInput();
        in.enableAliasing(true);
        return parser.parseFrom(in);
    }
}
