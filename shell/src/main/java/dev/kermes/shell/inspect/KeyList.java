package dev.kermes.shell.inspect;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.format.RecordWriter;
import dev.kermes.shell.format.ReplyFormat;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.ShellOption;
import java.io.IOException;

/** --scan: prints each key on a line of its own. */
public final class KeyList {
    private KeyList() {}

    public static void print(ServerScope scope, CliArguments arguments, OutputWriter out) throws IOException {
        RecordWriter records = RecordWriter.asked(arguments, out);
        ReplyFormat format = ReplyFormat.of(arguments, out);
        boolean bare = ReplyFormat.chosen(arguments, out) == ShellOption.RAW;
        try (KeyScan scan = new KeyScan(scope, arguments, 1)) {
            for (; scan.hasMore(); out.flush()) {
                for (Reply key : scan.next()) {
                    if (records != null) {
                        records.print(key);
                    } else if (bare) {
                        out.text(key.text()).write('\n');
                    } else {
                        format.print(key, out);
                    }
                }
            }
            scan.finish();
        }
    }
}
