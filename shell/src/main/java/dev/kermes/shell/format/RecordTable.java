package dev.kermes.shell.format;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows under named columns. A value is a number, a boolean, text, bytes, a reply, null, or a list of these. */
public final class RecordTable {
    private final List<String> columns;
    private final List<List<Reply>> rows = new ArrayList<>();

    public RecordTable(String... columns) {
        this.columns = List.of(columns);
    }

    /** One row, under its values' names. */
    public static RecordTable of(Map<String, ?> row) {
        return new RecordTable(row.keySet().toArray(String[]::new))
                .add(row.values().toArray());
    }

    /** A value that CSV does not quote. JSON has it as a number if it is one, and else as a string. */
    public static Reply unquoted(Object value) {
        return scalar(Reply.Type.DOUBLE, value.toString());
    }

    /** Each char of a string stands for one byte. */
    public RecordTable add(@Nullable Object... values) {
        rows.add(Arrays.stream(values).map(RecordTable::reply).toList());
        return this;
    }

    List<String> columns() {
        return columns;
    }

    List<List<Reply>> rows() {
        return rows;
    }

    /** Each row as a map from the columns' names. */
    List<Reply> maps() {
        return rows.stream()
                .map(row -> aggregate(
                        Reply.Type.MAP,
                        IntStream.range(0, columns.size())
                                .boxed()
                                .flatMap(i -> Stream.of(columns.get(i), row.get(i)))
                                .toList()))
                .toList();
    }

    private static Reply reply(@Nullable Object value) {
        if (value == null) {
            return scalar(Reply.Type.NULL, "");
        } else if (value instanceof Reply reply) {
            return reply;
        } else if (value instanceof RecordTable table) {
            return reply(table.maps());
        } else if (value instanceof List<?> items) {
            return aggregate(Reply.Type.ARRAY, items);
        } else if (value instanceof Boolean truth) {
            return scalar(Reply.Type.BOOLEAN, truth ? "t" : "f");
        }
        return scalar(value instanceof Number ? Reply.Type.DOUBLE : Reply.Type.STRING, value.toString());
    }

    private static Reply scalar(Reply.Type type, String text) {
        return new Reply(type, Slice.of(text), List.of());
    }

    private static Reply aggregate(Reply.Type type, List<?> items) {
        return new Reply(
                type, new Slice(), items.stream().map(RecordTable::reply).toList());
    }
}
