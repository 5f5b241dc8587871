package dev.kermes.server.session;

import dev.kermes.protocol.Slice;

/** What a replica's connection sends in place of replies. It is pulled as the socket has room, so nothing piles up. */
public interface ReplicaStream {
    /** How many bytes {@link #take} can give now. When more come, the link is woken. */
    long ready();

    /** The next bytes: at least one, and no more than asked. They are valid until the next call. */
    Slice take(int most);

    /** The bytes of the stream that are kept for it. */
    long owedBytes();

    /** It has sent something, if only an empty line. */
    void onInput();

    /** It has sent a command that has a reply, for which the stream has no place. */
    void onReply();
}
