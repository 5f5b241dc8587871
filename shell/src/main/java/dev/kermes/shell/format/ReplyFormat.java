package dev.kermes.shell.format;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.CliOption;
import dev.kermes.shell.options.ShellOption;

/** One way of printing replies. */
public interface ReplyFormat {
    /** Prints a reply and whatever ends it. */
    void print(Reply reply, OutputWriter out);

    /** Prints a reply that is a page of text for people, such as that of INFO. */
    default void printPage(Reply reply, OutputWriter out) {
        new RawFormat("\n", "").print(reply, out);
    }

    /** The option that is in force, whether it was given or not. */
    static CliOption chosen(CliArguments arguments, OutputWriter out) {
        CliOption given = arguments.last(
                ShellOption.RAW, ShellOption.NO_RAW, ShellOption.CSV, ShellOption.JSON, ShellOption.QUOTED_JSON);
        return given != null ? given : out.isTerminal() ? ShellOption.NO_RAW : ShellOption.RAW;
    }

    static ReplyFormat of(CliArguments arguments, OutputWriter out) {
        CliOption chosen = chosen(arguments, out);
        if (chosen == ShellOption.RAW) {
            return new RawFormat(
                    arguments.text(ShellOption.ITEM_DELIMITER, "\n"),
                    arguments.text(ShellOption.REPLY_DELIMITER, "\n"));
        }
        if (chosen == ShellOption.NO_RAW) {
            return new HumanFormat();
        }
        return chosen == ShellOption.CSV ? new CsvFormat() : new JsonFormat(chosen == ShellOption.QUOTED_JSON);
    }
}
