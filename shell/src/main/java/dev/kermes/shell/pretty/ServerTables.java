package dev.kermes.shell.pretty;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.InfoFields;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.SlowLogEntry;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.io.Palette;
import dev.kermes.shell.io.SafeText;
import dev.kermes.shell.io.Units;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tables for what a server says about itself: INFO, its settings, its clients, its logs and a stream's groups. */
final class ServerTables {
    private static final Pattern BYTES = Pattern.compile(
            "(?!.*(_perc|ratio|policy|samples|tenacity|_time|_human))(.*(memory|bytes|_size|buffer|allocat(ed|or_active|or_resident)|backlog-size).*|mem_.*|repl_backlog_histlen)");
    private static final Pattern UNIX_SECONDS = Pattern.compile(".*last_save_time");
    private static final Pattern SECONDS = Pattern.compile(".*(_seconds(_ago)?|_time_sec)");
    private static final Pattern MILLISECONDS = Pattern.compile("avg_ttl|idle|inactive|.*_milliseconds");
    private static final Pattern MICROSECONDS = Pattern.compile("(?!server_time)(.*_)?usec");

    private final OutputWriter out;
    private final Palette palette;

    ServerTables(OutputWriter out) {
        this.out = out;
        this.palette = Palette.of(out);
    }

    static boolean isPage(Request command) {
        Slice name = command.argument(0);
        return name.is("INFO")
                || ((name.is("CLIENT") || name.is("CLUSTER"))
                        && List.of("CLIENT LIST", "CLIENT INFO", "CLUSTER INFO").contains(name(command)));
    }

    /** Prints the reply to a command that {@link #isPage}. */
    boolean printPage(Request command, String page, @Nullable IntSupplier columns) {
        if (page.isBlank()) {
            return false;
        }
        switch (name(command)) {
            case "CLIENT LIST" ->
                clients(InfoFields.ofClients(page), columns == null ? Integer.MAX_VALUE : columns.getAsInt());
            case "CLIENT INFO" -> InfoFields.ofClients(page).forEach(this::figures);
            default -> info(page);
        }
        return true;
    }

    boolean print(Request command, Reply reply) {
        return switch (name(command)) {
            case "CONFIG GET" -> settings(DataTables.pairs(reply));
            case "SLOWLOG GET" -> slowLog(SlowLogEntry.all(reply), reply.items().size());
            case "XINFO GROUPS", "XINFO CONSUMERS", "RAFT MEMBERS" -> records(reply);
            case "LATENCY LATEST" -> latency(reply.items());
            default -> false;
        };
    }

    private void info(String page) {
        String before = "";
        for (String section : page.strip().split("\r?\n(?=#)", -1)) {
            String title = section.startsWith("#") ? section.lines().findFirst().orElse("") : "";
            out.write(before + (title.isEmpty() ? "" : palette.heading(SafeText.oneLine(title)) + "\n"));
            before = "\n";
            Map<String, String> fields = InfoFields.ofInfo(section);
            Map<String, Map<String, String>> rows = new LinkedHashMap<>();
            fields.forEach((name, value) -> rows.put(name, InfoFields.ofValue(value)));
            if (!rows.isEmpty() && rows.values().stream().noneMatch(Map::isEmpty)) {
                rows(rows);
            } else {
                figures(fields);
            }
        }
    }

    /** A figure keeps its exact value, with a readable one after it. */
    private void figures(Map<String, String> fields) {
        TextTable table = new TextTable(palette, "", "");
        fields.forEach((name, value) -> {
            String readable = readable(name, value);
            String exact = value.isEmpty() ? "\"\"" : SafeText.cell(Slice.of(value));
            table.add(
                    palette.name(SafeText.oneLine(name)),
                    readable.isEmpty() ? exact : exact + "  " + palette.number("(" + readable + ")"));
        });
        table.print(out);
    }

    private void rows(Map<String, Map<String, String>> rows) {
        List<String> names = rows.values().stream()
                .flatMap(row -> row.keySet().stream())
                .distinct()
                .toList();
        TextTable table = new TextTable(
                palette,
                Stream.concat(Stream.of(""), names.stream().map(name -> ">" + SafeText.oneLine(name)))
                        .toArray(String[]::new));
        rows.forEach((label, row) -> table.add(Stream.concat(
                        Stream.of(palette.name(SafeText.oneLine(label))),
                        names.stream().map(name -> figure(name, row.getOrDefault(name, ""))))
                .toArray(String[]::new)));
        table.print(out);
    }

    private void clients(List<Map<String, String>> clients, int width) {
        TextTable table = new TextTable(
                palette,
                ">id",
                "addr",
                "name",
                "user",
                ">db",
                "flags",
                ">age",
                ">idle",
                ">memory",
                ">output",
                "library",
                "last command");
        for (Map<String, String> client : clients) {
            UnaryOperator<String> text = name -> SafeText.oneLine(client.getOrDefault(name, ""));
            table.add(
                    text.apply("id"),
                    palette.name(text.apply("addr")),
                    text.apply("name"),
                    text.apply("user"),
                    text.apply("db"),
                    text.apply("flags"),
                    Units.seconds(InfoFields.number(client, "age")),
                    Units.seconds(InfoFields.number(client, "idle")),
                    Units.bytes(InfoFields.number(client, "tot-mem")),
                    Units.bytes(InfoFields.number(client, "omem")),
                    text.apply("lib-name"),
                    text.apply("cmd"));
        }
        table.fit(width, "library", "user", "db", "output", "age", "flags", "memory", "idle")
                .print(out);
    }

    private boolean settings(List<Reply> pairs) {
        Map<String, String> settings = new TreeMap<>();
        for (int i = 0; i < pairs.size(); i += 2) {
            settings.put(pairs.get(i).string(), pairs.get(i + 1).string());
        }
        figures(settings);
        return !settings.isEmpty();
    }

    private boolean slowLog(List<SlowLogEntry> entries, int expected) {
        if (entries.size() != expected) {
            return false;
        }
        TextTable table = new TextTable(palette, ">id", "time", ">took", "client", "command");
        for (SlowLogEntry entry : entries) {
            table.add(
                    "" + entry.id(),
                    palette.faint(Units.time(entry.unixSeconds() * 1000)),
                    palette.number(Units.micros((double) entry.micros())),
                    entry.client(),
                    entry.command());
        }
        table.print(out);
        return true;
    }

    private boolean latency(List<Reply> events) {
        if (events.stream().anyMatch(event -> event.items().size() < 4)) {
            return false;
        }
        TextTable table = new TextTable(palette, "event", "time", ">latest", ">worst");
        for (Reply event : events) {
            table.add(
                    palette.name(SafeText.cell(event.item(0).text())),
                    palette.faint(Units.time(event.item(1).integer() * 1000)),
                    Units.micros(1e3 * (double) event.item(2).integer()),
                    Units.micros(1e3 * (double) event.item(3).integer()));
        }
        table.print(out);
        return true;
    }

    /** A list of maps, each of which has a name. */
    private boolean records(Reply reply) {
        Map<String, Map<String, String>> rows = new LinkedHashMap<>();
        for (Reply record : reply.items()) {
            if (!record.item(0).string().equals("name")) {
                return false;
            }
            Map<String, String> row = new LinkedHashMap<>();
            for (int i = 2; i < record.items().size(); i += 2) {
                row.put(
                        record.item(i).string(),
                        record.item(i + 1).type() == Reply.Type.NULL
                                ? "(nil)"
                                : record.item(i + 1).string());
            }
            rows.put(record.item(1).string(), row);
        }
        rows(rows);
        return true;
    }

    private static String figure(String name, String value) {
        String readable = readable(name, value);
        return readable.isEmpty() ? SafeText.oneLine(value) : readable;
    }

    /** Empty if the name tells no unit, or if the value reads well as it is. */
    private static String readable(String name, String value) {
        long number = Integers.parse(Slice.of(value));
        if (number <= 0) {
            return "";
        } else if (UNIX_SECONDS.matcher(name).matches()) {
            return Units.time(number * 1000);
        } else if (SECONDS.matcher(name).matches()) {
            return number < 60 ? "" : Units.seconds(number);
        } else if (MILLISECONDS.matcher(name).matches()) {
            return Units.millis(number);
        } else if (MICROSECONDS.matcher(name).matches()) {
            return Units.micros((double) number);
        }
        return number >= 1024 && BYTES.matcher(name).matches() ? Units.bytes(number) : "";
    }

    private static String name(Request command) {
        return Requests.word(command, 0) + " " + Requests.word(command, 1);
    }
}
