package dev.kermes.server.commands;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.log.Log;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** INFO. Each part of the server adds the fields that it knows. */
public final class Info {
    /** The lines of a section. */
    public static final class Fields {
        private final StringBuilder text = new StringBuilder();

        public void put(String name, Object value) {
            Object shown = value instanceof Boolean truth ? (truth ? "1" : "0") : value;
            text.append(name).append(':').append(Log.oneLine(shown.toString())).append("\r\n");
        }
    }

    private final Map<String, List<Consumer<Fields>>> sections = new LinkedHashMap<>();

    public Info() {
        for (String title :
                "Server Clients Memory Persistence Stats Replication CPU Errorstats Cluster Keyspace".split(" ", -1)) {
            sections.put(title, new ArrayList<>());
        }
    }

    public void add(String title, Consumer<Fields> source) {
        sections.computeIfAbsent(title, absent -> new ArrayList<>()).add(source);
    }

    void register(Handlers handlers) {
        handlers.add("INFO", this::info);
    }

    private void info(Args args, Keyspace keys, RespWriter reply) {
        List<String> wanted = args.from(1).stream().map(Args::excerpt).toList();
        boolean all = wanted.isEmpty() || wanted.stream().anyMatch(word -> word.matches("(?i)all|default|everything"));
        Fields fields = new Fields();
        sections.forEach((title, sources) -> {
            if (all || wanted.stream().anyMatch(title::equalsIgnoreCase)) {
                fields.text
                        .append(fields.text.isEmpty() ? "# " : "\r\n# ")
                        .append(title)
                        .append("\r\n");
                sources.forEach(source -> source.accept(fields));
            }
        });
        reply.verbatim(fields.text.toString());
    }
}
