package dev.kermes.shell.format;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.io.OutputWriter;

/** redis-cli's CSV: one flat line for each reply, with strings quoted as the shell reads them. */
public final class CsvFormat implements ReplyFormat {
    @Override
    public void print(Reply reply, OutputWriter out) {
        value(reply, out);
        out.write('\n');
    }

    private static void value(Reply reply, OutputWriter out) {
        switch (reply.type()) {
            case ERROR -> out.write("ERROR,").quoted(reply.text());
            case STATUS, STRING, VERBATIM -> out.quoted(reply.text());
            case INTEGER, DOUBLE, BIG_NUMBER -> out.text(reply.text());
            case NULL -> out.write("NULL");
            case BOOLEAN -> out.write(Boolean.toString(reply.isTrue()));
            case ARRAY, MAP, SET, PUSH -> {
                for (int i = 0; i < reply.items().size(); i++) {
                    value(reply.item(i), i == 0 ? out : out.write(','));
                }
            }
        }
    }
}
