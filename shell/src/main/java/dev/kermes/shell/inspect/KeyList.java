package dev.kermes.shell.inspect;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.client.Connection;
import dev.kermes.shell.format.Format;
import dev.kermes.shell.io.Output;
import dev.kermes.shell.options.Arguments;
import java.io.IOException;

/** --scan: prints each key as a reply of its own. */
public final class KeyList {
    private KeyList() {}

    public static void print(Connection connection, Arguments arguments, Output out) throws IOException {
        Format format = Format.of(arguments, out);
        for (KeyScan scan = new KeyScan(connection, arguments, 1); scan.hasMore(); out.flush()) {
            for (Reply key : scan.next()) {
                format.print(key, out);
            }
        }
    }
}
