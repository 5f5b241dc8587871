package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.dispatch.CommandExecutor;

/** Writes samples in replies. */
final class SampleReplies {
    private final SampleText text = new SampleText();

    /** Starts what a key has in a map, or in RESP2 a list that starts with the key. So many items must follow. */
    static void beginNamed(Slice key, int items, RespWriter reply) {
        if (!reply.isResp3()) {
            reply.array(items + 1);
        }
        reply.bulk(key);
        if (reply.isResp3()) {
            reply.array(items);
        }
    }

    void sample(long timestamp, double value, RespWriter reply) {
        reply.array(2);
        reply.integer(timestamp);
        value(value, reply);
    }

    /** Stops a query whose reply has no more room. */
    Rows rowsTo(RespWriter reply) {
        return (timestamp, values) -> {
            reply.array(1 + values.length);
            reply.integer(timestamp);
            for (double value : values) {
                value(value, reply);
            }
            CommandExecutor.requireWholeReply(reply);
        };
    }

    private void value(double value, RespWriter reply) {
        if (reply.isResp3()) {
            reply.decimal(value);
        } else {
            reply.status(text.format(value));
        }
    }
}
