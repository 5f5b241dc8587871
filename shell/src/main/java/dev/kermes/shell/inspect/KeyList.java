package dev.kermes.shell.inspect;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.format.Format;
import dev.kermes.shell.format.Records;
import dev.kermes.shell.io.Output;
import dev.kermes.shell.options.Arguments;
import dev.kermes.shell.options.ShellOption;
import java.io.IOException;

/** --scan: prints each key on a line of its own. */
public final class KeyList {
    private KeyList() {}

    public static void print(Scope scope, Arguments arguments, Output out) throws IOException {
        Records records = Records.asked(arguments, out);
        Format format = Format.of(arguments, out);
        boolean bare = Format.chosen(arguments, out) == ShellOption.RAW;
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
