package dev.kermes.shell.format;

import static java.util.stream.Collectors.joining;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.io.SafeText;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.CliOption;
import dev.kermes.shell.options.ShellOption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints the shell's own reports for a parser: as lines of JSON, or as the CSV of RFC 4180 under one header. */
public final class RecordWriter {
    private final OutputWriter out;

    /** Null for CSV. */
    private final @Nullable JsonFormat json;

    private boolean headed;

    /** The format is --csv, --json or --quoted-json. */
    public RecordWriter(CliOption format, OutputWriter out) {
        this.out = out;
        this.json = format == ShellOption.CSV ? null : new JsonFormat(format == ShellOption.QUOTED_JSON);
    }

    /** Null unless the options ask for JSON or CSV. */
    public static @Nullable RecordWriter asked(CliArguments arguments, OutputWriter out) {
        CliOption format = ReplyFormat.chosen(arguments, out);
        return format == ShellOption.RAW || format == ShellOption.NO_RAW ? null : new RecordWriter(format, out);
    }

    /** For what has no such form, before it does anything. */
    public static void refuse(String what, CliArguments arguments, OutputWriter out) {
        if (asked(arguments, out) != null) {
            throw new Failure(what + " has no output for "
                    + ReplyFormat.chosen(arguments, out).label() + ". Nothing was done.");
        }
    }

    public boolean isCsv() {
        return json == null;
    }

    /** Prints a line for each row. Later tables must have the same columns. */
    public void print(RecordTable table) {
        if (json != null) {
            for (Reply map : table.maps()) {
                json.print(map, out);
            }
        } else {
            if (!headed) {
                out.line(String.join(",", table.columns()));
            }
            headed = true;
            table.rows().forEach(this::printCsv);
        }
        out.flush();
    }

    /** Prints one row that has a table of details among its values. CSV cannot nest, so it gets only the details. */
    public void print(RecordTable summary, RecordTable details) {
        print(isCsv() ? details : summary);
    }

    /** Prints one item of a plain list, which has no header. */
    public void print(Reply item) {
        if (json != null) {
            json.print(item, out);
        } else {
            printCsv(List.of(item));
        }
    }

    private void printCsv(List<Reply> row) {
        out.write(row.stream().map(this::field).collect(joining(","))).write('\n');
    }

    private String field(Reply value) {
        return switch (value.type()) {
            case NULL -> "";
            case BOOLEAN -> Boolean.toString(value.isTrue());
            case INTEGER, DOUBLE, BIG_NUMBER -> value.string();
            case STATUS, ERROR, STRING, VERBATIM -> quote(value.text());
            case ARRAY, MAP, SET, PUSH ->
                quote(Slice.of(value.items().stream().map(Reply::string).collect(joining(" "))));
        };
    }

    private String quote(Slice bytes) {
        return '"'
                + (out.isTerminal() ? SafeText.printable(bytes) : SafeText.wellFormed(bytes)).replace("\"", "\"\"")
                + '"';
    }
}
