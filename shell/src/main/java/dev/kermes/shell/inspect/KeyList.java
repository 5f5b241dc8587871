package dev.kermes.shell.inspect;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.client.Connection;
import dev.kermes.shell.format.Format;
import dev.kermes.shell.io.Output;
import dev.kermes.shell.options.Arguments;
import dev.kermes.shell.options.Option;
import dev.kermes.shell.options.ShellOption;
import java.io.IOException;

/** --scan: prints each key on a line of its own. */
public final class KeyList {
    private KeyList() {}

    public static void print(Connection connection, Arguments arguments, Output out) throws IOException {
        Format format = Format.of(arguments, out);
        Option chosen = Format.chosen(arguments, out);
        boolean bare = chosen == ShellOption.RAW || chosen == ShellOption.CSV;
        for (KeyScan scan = new KeyScan(connection, arguments, 1); scan.hasMore(); out.flush()) {
            for (Reply key : scan.next()) {
                if (bare) {
                    out.text(key.text()).write('\n');
                } else {
                    format.print(key, out);
                }
            }
        }
    }
}
