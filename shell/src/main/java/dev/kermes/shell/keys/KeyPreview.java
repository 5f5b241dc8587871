package dev.kermes.shell.keys;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.ModuleFormats;
import dev.kermes.protocol.rdb.json.DocumentReader;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.ReplyTooLargeException;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.RoutedConnections;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.inspect.KeyType;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.io.Palette;
import dev.kermes.shell.io.SafeText;
import dev.kermes.shell.io.Units;
import dev.kermes.shell.pretty.PrettyFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** :peek: what a key is, and its first elements. However large the value or one of its elements, little of it is read. */
public final class KeyPreview {
    /** A reply beyond this is cut off with its connection. */
    public static final long MAX_REPLY_BYTES = 1 << 20;

    private static final int ELEMENTS = 10;
    private static final int STRING_BYTES = 1024;
    private static final int ELEMENT_BYTES = 200;
    private static final int SCAN_STEPS = 20;

    private final RoutedConnections servers;
    private final String key;
    private final OutputWriter out;
    private final Palette palette;
    private final PrettyFormat format = new PrettyFormat(null);

    private KeyPreview(RoutedConnections servers, String key, OutputWriter out) {
        this.servers = servers;
        this.key = key;
        this.out = out;
        this.palette = Palette.of(out);
    }

    public static void print(Target target, String key, OutputWriter out) throws IOException {
        try (RoutedConnections servers = new RoutedConnections(target.impatient(), MAX_REPLY_BYTES)) {
            new KeyPreview(servers, key, out).print();
        }
    }

    /** The reply to PTTL, for people. */
    static String ttl(Reply pttl) {
        return pttl.integer() >= 0 ? Units.millis(pttl.integer()) : pttl.integer() == -1 ? "none" : "";
    }

    private void print() throws IOException {
        KeyType type =
                KeyType.named(SafeText.printable(servers.require("TYPE", key).text()));
        if (type.name().equals("none")) {
            out.write("There is no key " + SafeText.word(Slice.of(key)) + ".\n");
            return;
        }
        List<Reply> facts = servers.callAll(List.of(
                Requests.of("PTTL", key),
                Requests.of("MEMORY", "USAGE", key),
                Requests.of("OBJECT", "ENCODING", key),
                Requests.of(type.hasLength() ? type.lengthCommand() : "EXISTS", key)));
        long length = type.hasLength() ? facts.get(3).integer() : -1;
        long bytes = facts.get(1).integer();
        // What the user may not ask is left out.
        List<String> parts = new ArrayList<>(List.of(palette.heading(type.name())
                + (facts.get(2).type() == Reply.Type.STRING
                        ? " (" + SafeText.printable(facts.get(2).text()) + ")"
                        : "")));
        if (length >= 0) {
            parts.add(type.spell(length));
        }
        if (bytes >= 0) {
            parts.add(Units.bytes(bytes) + " in memory");
        }
        if (facts.get(0).integer() >= -1) {
            parts.add(facts.get(0).integer() < 0 ? "no TTL" : "TTL " + palette.number(ttl(facts.get(0))));
        }
        out.write(String.join(", ", parts)).write('\n');
        if (type.name().equals(DocumentReader.TYPE)) {
            new DocumentPreview(servers, key, out).print(bytes);
            return;
        }
        long shown = contents(type, length, length > 0 && bytes / length > MAX_REPLY_BYTES / ELEMENTS);
        if (length > shown && shown > 0) {
            out.write(palette.faint("… and "
                            + (type.name().equals("string") ? Units.bytes(length - shown) : Units.count(length - shown))
                            + " more"))
                    .write('\n');
        }
    }

    /** Returns how much of the length it has shown. */
    private long contents(KeyType type, long length, boolean elementsAreLarge) throws IOException {
        if (type.name().equals("string")) {
            Slice start = servers.require("GETRANGE", key, "0", "" + (STRING_BYTES + 3))
                    .text();
            Slice shown =
                    start.part(0, length <= start.length() ? start.length() : SafeText.boundary(start, STRING_BYTES));
            format.print(string(shown), out);
            return shown.length();
        }
        try {
            if (!elementsAreLarge) {
                return elements(type.name());
            }
        } catch (ReplyTooLargeException e) {
            // One element is far larger than the average.
        }
        try {
            if (type.name().equals("hash")) {
                return fieldsOneByOne();
            }
        } catch (ReplyTooLargeException e) {
            // So is a field's name.
        }
        out.write(palette.faint("Its elements are too large to show.")).write('\n');
        return 0;
    }

    private int elements(String type) throws IOException {
        String last = "" + (ELEMENTS - 1);
        return switch (type) {
            case "list" -> show(1, "LRANGE", key, "0", last);
            case "zset" -> show(2, "ZRANGE", key, "0", last, "WITHSCORES");
            case "stream" -> show(1, "XRANGE", key, "-", "+", "COUNT", "" + ELEMENTS);
            case "array" -> show(1, "ARSCAN", key, "0", Long.toUnsignedString(-2), "LIMIT", "" + ELEMENTS);
            case "vectorset" -> show(1, "VRANDMEMBER", key, "" + ELEMENTS);
            case "hash" -> show(2, Requests.of("HGETALL", key), scan("HSCAN", 2 * ELEMENTS));
            case "set" -> show(1, Requests.of("SMEMBERS", key), scan("SSCAN", ELEMENTS));
            default -> {
                ModuleFormat module = ModuleFormats.named(type);
                yield module == null ? 0 : show(1, module.infoCommand(), key);
            }
        };
    }

    /** Asks for the length of each value before the value. */
    private int fieldsOneByOne() throws IOException {
        List<Reply> pairs = new ArrayList<>();
        for (Reply field : servers.require("HRANDFIELD", key, "" + ELEMENTS).items()) {
            long bytes = servers.require("HSTRLEN", key, field.string()).integer();
            pairs.add(field);
            pairs.add(
                    bytes > STRING_BYTES
                            ? string(Slice.of("(" + Units.bytes(bytes) + ")"))
                            : string(
                                    servers.require("HGET", key, field.string()).text()));
        }
        return show(2, Requests.of("HGETALL", key), pairs);
    }

    private List<Reply> scan(String command, int most) throws IOException {
        List<Reply> items = new ArrayList<>();
        String cursor = "0";
        for (int steps = 0; steps == 0 || (steps < SCAN_STEPS && !cursor.equals("0") && items.size() < most); steps++) {
            Reply step = servers.require(command, key, cursor, "COUNT", "" + ELEMENTS);
            cursor = step.item(0).string();
            items.addAll(step.item(1).items());
        }
        return items.subList(0, Math.min(most, items.size()));
    }

    private int show(int itemsPerElement, String... words) throws IOException {
        return show(itemsPerElement, Requests.of(words), servers.require(words).items());
    }

    /** Prints items as the reply to a command would be. */
    private int show(int itemsPerElement, Request command, List<Reply> items) {
        Reply reply = shorten(new Reply(Reply.Type.ARRAY, new Slice(), items));
        if (!format.printFor(command, reply, out)) {
            format.print(reply, out);
        }
        return items.size() / itemsPerElement;
    }

    private static Reply shorten(Reply reply) {
        Slice text = reply.text();
        if (text.length() > ELEMENT_BYTES) {
            return string(Slice.of(
                    text.part(0, SafeText.boundary(text, ELEMENT_BYTES)).toString()
                            + SafeText.encode("… (" + Units.bytes(text.length()) + ")")));
        }
        return new Reply(
                reply.type(),
                text,
                reply.items().stream().map(KeyPreview::shorten).toList());
    }

    private static Reply string(Slice text) {
        return new Reply(Reply.Type.STRING, text, List.of());
    }
}
