package dev.kermes.shell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.protocol.resp.ProtocolException;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.ReplyParser;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.CommonOption;
import dev.kermes.shell.options.ShellOption;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;

/** Short spellings of what the shell's tests feed it. Each char stands for one byte. */
public final class Fixtures {
    private Fixtures() {}

    /** The options of kermes-cli, separated by spaces. */
    public static CliArguments arguments(String line) {
        return new CliArguments(
                line.isEmpty() ? List.of() : List.of(line.split(" ")), CommonOption.and(ShellOption.values()));
    }

    public static Request command(String line) {
        return Requests.of(line.split(" "));
    }

    /** RESP, with a semicolon for each CRLF. */
    public static Reply reply(String resp) {
        byte[] bytes = resp.replace(";", "\r\n").getBytes(ISO_8859_1);
        try {
            return Objects.requireNonNull(new ReplyParser().parse(bytes, 0, bytes.length));
        } catch (ProtocolException e) {
            throw new IllegalArgumentException(resp, e);
        }
    }

    public static InputStream input(String text) {
        return new ByteArrayInputStream(text.getBytes(ISO_8859_1));
    }
}
