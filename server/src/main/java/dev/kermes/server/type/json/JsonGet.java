package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.JsonPrinter.Layout;
import dev.kermes.protocol.json.JsonSink;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.type.json.JsonReplies.Format;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** JSON.GET and JSON.MGET, which answer with the values themselves. */
final class JsonGet {
    private final PathSearch search;
    private final RespWriter reply;
    private final List<JsonPath> paths = new ArrayList<>(1);
    private Layout layout = Layout.COMPACT;
    private Format format = Format.STRING;

    private JsonGet(Keyspace keys, RespWriter reply) {
        search = new PathSearch(keys);
        this.reply = reply;
    }

    static void get(Args args, Keyspace keys, RespWriter reply) {
        JsonGet get = new JsonGet(keys, reply);
        get.parse(args);
        JsonDocument document = JsonType.documentOf(keys.read(args.get(1)));
        if (document == null) {
            reply.nullBulk();
        } else if (reply.isResp3() && get.format != Format.STRING) {
            get.expand(document);
        } else if (get.paths.size() > 1) {
            get.printByPath(document);
        } else if (!get.print(get.paths.get(0), document)) {
            throw JsonErrors.noPath();
        }
    }

    static void mget(Args args, Keyspace keys, RespWriter reply) {
        JsonGet get = new JsonGet(keys, reply);
        JsonPath path = JsonPath.at(args, args.count() - 1);
        boolean valid = path.isValid();
        reply.array(args.count() - 2);
        for (int i = 1; i < args.count() - 1; i++) {
            Entry entry = keys.read(args.get(i));
            if (!valid || entry == null || entry.type() != JsonType.JSON || !get.print(path, entry.as(JsonType.JSON))) {
                reply.nullBulk();
            }
        }
    }

    private void parse(Args args) {
        for (int i = 2; i < args.count(); i++) {
            if (args.is(i, "FORMAT")) {
                if (!reply.isResp3() && paths.isEmpty()) {
                    throw Format.needsResp3();
                }
                format = Format.named(JsonErrors.requireValue(args, ++i));
                if (format == Format.STRINGS) {
                    throw Format.wrong();
                }
            } else if (args.is(i, "INDENT")) {
                layout = new Layout(JsonErrors.requireValue(args, ++i), layout.newline(), layout.space());
            } else if (args.is(i, "NEWLINE")) {
                layout = new Layout(layout.indent(), JsonErrors.requireValue(args, ++i), layout.space());
            } else if (args.is(i, "SPACE")) {
                layout = new Layout(layout.indent(), layout.newline(), JsonErrors.requireValue(args, ++i));
            } else if (!args.is(i, "NOESCAPE")) {
                paths.add(JsonPath.at(args, i));
            }
        }
        if (paths.isEmpty()) {
            paths.add(JsonPath.at(args, args.count()));
        }
    }

    /** Returns false, and writes nothing, if a legacy path has no match. */
    private boolean print(JsonPath path, JsonDocument document) {
        if (!path.isLegacy()) {
            JsonReplies.text(layout, reply, sink -> walkMatches(path, document, sink));
            return true;
        }
        Node first = search.first(path, document);
        if (first != null) {
            JsonReplies.text(first, layout, reply);
        }
        return first != null;
    }

    /** An object with a member for each path. */
    private void printByPath(JsonDocument document) {
        boolean legacy = paths.stream().allMatch(JsonPath::isLegacy);
        Set<Slice> seen = new LinkedHashSet<>();
        JsonReplies.text(layout, reply, sink -> {
            sink.begin(true);
            for (JsonPath path : paths) {
                if (path.isValid() && seen.add(path.text())) {
                    sink.name(path.text());
                    if (legacy) {
                        Walker.walk(JsonErrors.requireMatch(search.first(path, document)), sink);
                    } else {
                        walkMatches(path, document, sink);
                    }
                }
            }
            sink.end(true);
        });
    }

    private void expand(JsonDocument document) {
        reply.array(paths.size());
        for (JsonPath path : paths) {
            if (path.isValid()) {
                JsonReplies.forEach(
                        search, path, document, reply, match -> JsonReplies.formatted(match, format, layout, reply));
            } else {
                reply.array(0);
            }
        }
    }

    private void walkMatches(JsonPath path, JsonDocument document, JsonSink sink) {
        sink.begin(false);
        search.forEach(path, document, match -> Walker.walk(match, sink));
        sink.end(false);
    }
}
