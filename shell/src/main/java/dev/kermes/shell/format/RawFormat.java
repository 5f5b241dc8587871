package dev.kermes.shell.format;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.io.OutputWriter;

/** Values alone, between delimiters. */
final class RawFormat implements ReplyFormat {
    private final Slice itemDelimiter;
    private final Slice replyDelimiter;

    RawFormat(String itemDelimiter, String replyDelimiter) {
        this.itemDelimiter = Slice.of(itemDelimiter);
        this.replyDelimiter = Slice.of(replyDelimiter);
    }

    @Override
    public void print(Reply reply, OutputWriter out) {
        value(reply, out);
        out.write(replyDelimiter);
    }

    private void value(Reply reply, OutputWriter out) {
        if (reply.type() == Reply.Type.BOOLEAN) {
            out.write(reply.isTrue() ? "(true)" : "(false)");
            return;
        }
        out.text(reply.text());
        if (reply.isError()) {
            out.write('\n');
        }
        for (int i = 0; i < reply.items().size(); i++) {
            if (reply.type() == Reply.Type.MAP && i % 2 == 1) {
                out.write(' ');
            } else if (i > 0) {
                out.write(itemDelimiter);
            }
            value(reply.item(i), out);
        }
    }
}
