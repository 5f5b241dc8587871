package dev.kermes.server.type.common;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.value.Elements;

/** Writes elements as the items of an array. With their values or scores, they are pairs in RESP3 and flat in RESP2. */
public final class ElementReplies implements Elements {
    private final RespWriter reply;
    private final boolean withValues;
    private final boolean paired;

    public ElementReplies(RespWriter reply, boolean withValues) {
        this(reply, withValues, withValues && reply.isResp3());
    }

    /** For the commands that choose between pairs and a flat array in another way. */
    public ElementReplies(RespWriter reply, boolean withValues, boolean paired) {
        this.reply = reply;
        this.withValues = withValues;
        this.paired = paired;
    }

    /** Writes the header for so many elements. */
    public ElementReplies begin(long count) {
        reply.array(withValues && !paired ? 2 * count : count);
        return this;
    }

    @Override
    public void element(Slice element) {
        if (paired) {
            reply.array(2);
        }
        reply.bulk(element);
    }

    @Override
    public void field(Slice field, Slice value) {
        element(field);
        if (withValues) {
            reply.bulk(value);
        }
    }

    @Override
    public void scored(Slice member, double score) {
        element(member);
        if (withValues) {
            reply.decimal(score);
        }
    }
}
