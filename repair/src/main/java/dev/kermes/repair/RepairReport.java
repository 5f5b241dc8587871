package dev.kermes.repair;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.FileFault;
import dev.kermes.protocol.rdb.RdbKey;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** What a tool found and did. Each finding is a line of text, shown at once, and an entry in a list of the JSON. */
public final class RepairReport {
    /** The most of a key's name that an entry holds. */
    public static final int MAX_KEPT_NAME = 1024;

    private static final int MAX_ENTRIES = 10_000;
    private static final int DEFAULT_DATABASES = 16;

    private final Consumer<String> lines;
    private final Map<String, Object> properties = new LinkedHashMap<>();
    private final Map<String, List<Map<String, Object>>> lists = new LinkedHashMap<>();
    private long omitted;

    RepairReport(Consumer<String> lines) {
        this.lines = lines;
        List.of("faults", "notices", "remedies", "lost", "doubtful")
                .forEach(name -> lists.put(name, new ArrayList<>()));
    }

    /** A report that nobody sees, for a trial run. */
    public static RepairReport discarded() {
        return new RepairReport(line -> {});
    }

    /** A line that only the text has. */
    public void say(String line) {
        lines.accept(ReportText.printable(line));
    }

    /** A string, number or boolean that only the JSON has. */
    public void set(String name, Object value) {
        properties.put(name, value);
    }

    /** The value of a field is a string, number, boolean or a slice to keep. */
    public void add(String list, String line, Map<String, Object> fields) {
        say(line);
        List<Map<String, Object>> entries = lists.computeIfAbsent(list, name -> new ArrayList<>());
        if (entries.size() < MAX_ENTRIES) {
            entries.add(fields);
        } else {
            set("omittedEntries", ++omitted);
        }
    }

    public void fault(String file, FileFault fault) {
        add(
                "faults",
                "Fault: " + fault.getMessage(),
                Map.of("file", file, "offset", fault.offset(), "reason", fault.reason()));
    }

    public void notice(String message) {
        add("notices", "Notice: " + message, Map.of("message", message));
    }

    /** Gives notice if a server does not have this database by default. */
    public void noticeDatabase(String file, long highest) {
        if (highest >= DEFAULT_DATABASES) {
            notice(file + " needs a server with \"databases\" above " + highest);
        }
    }

    /** Bytes of the input that the output lacks. */
    public void lost(String file, long start, long end, String reason) {
        String line = "Lost: " + file + ", offsets " + start + " to " + end + ": " + reason;
        add("lost", line, Map.of("file", file, "start", start, "end", end, "reason", reason));
    }

    /** A key that the output has, but that may be wrong. */
    public void doubt(String file, int database, Slice key, String reason) {
        String line = "In doubt: " + file + ", key " + RdbKey.show(key) + " of database " + database + ": " + reason;
        Slice name = key.part(0, Math.min(key.length(), MAX_KEPT_NAME)).copy();
        add("doubtful", line, Map.of("file", file, "database", database, "key", name, "reason", reason));
    }

    public void remedy(String effect, String... command) {
        shellRemedy(effect, ReportText.commandLine(command));
    }

    /** For a command line that is quoted already. */
    public void shellRemedy(String effect, String commandLine) {
        add("remedies", "Remedy: " + effect, Map.of("effect", effect, "command", commandLine));
        say("    " + commandLine);
    }

    void writeJson(OutputStream out) throws IOException {
        try (JsonGenerator json = AsciiJson.generator(out).setPrettyPrinter(new DefaultPrettyPrinter())) {
            json.writeStartObject();
            writeFields(json, properties);
            for (Map.Entry<String, List<Map<String, Object>>> list : lists.entrySet()) {
                json.writeArrayFieldStart(list.getKey());
                for (Map<String, Object> fields : list.getValue()) {
                    json.writeStartObject();
                    writeFields(json, new TreeMap<>(fields));
                    json.writeEndObject();
                }
                json.writeEndArray();
            }
            json.writeEndObject();
            json.writeRaw('\n');
        }
    }

    private static void writeFields(JsonGenerator json, Map<String, Object> fields) throws IOException {
        for (Map.Entry<String, Object> field : fields.entrySet()) {
            json.writeFieldName(field.getKey());
            if (field.getValue() instanceof Slice bytes) {
                AsciiJson.writeBytes(json, bytes);
            } else {
                json.writeObject(field.getValue());
            }
        }
    }
}
