package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.JsonPrinter;
import dev.kermes.protocol.json.JsonPrinter.Layout;
import dev.kermes.protocol.json.JsonSink;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.dispatch.CommandExecutor;
import dev.kermes.server.keyspace.CommandException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The forms in which commands answer with values. Each stops once its reply has become too large. */
final class JsonReplies {
    /** The words of the FORMAT option. The first two ask for JSON text, of all matches or of each. */
    enum Format {
        STRING,
        STRINGS,
        /** Literals in RESP3's own types, and all else as text. */
        EXPAND1,
        /** Everything in RESP3's own types. */
        EXPAND;

        static Format named(Slice name) {
            return Arrays.stream(values())
                    .filter(format -> name.equals(Slice.of(format.name())))
                    .findAny()
                    .orElseThrow(Format::wrong);
        }

        static CommandException wrong() {
            return new CommandException("ERR wrong reply format");
        }

        static CommandException needsResp3() {
            return new CommandException("ERR FORMAT argument is not supported on RESP2");
        }
    }

    /** A string whose length is known only at its end. */
    private static final class OpenString implements Consumer<Slice> {
        private final RespWriter reply;
        private RespWriter.@Nullable OpenAggregate open;
        private long length;

        OpenString(RespWriter reply) {
            this.reply = reply;
        }

        @Override
        public void accept(Slice piece) {
            open = open != null ? open : reply.open();
            reply.queue().add(piece);
            length += piece.length();
            CommandExecutor.requireWholeReply(reply);
        }

        void end(Slice last) {
            if (open == null) {
                reply.bulk(last);
            } else {
                reply.queue().add(last);
                open.endBulk(length + last.length());
            }
            CommandExecutor.requireWholeReply(reply);
        }
    }

    private JsonReplies() {}

    /** One string with the text of what {@code content} shows. */
    static void text(Layout layout, RespWriter reply, Consumer<JsonSink> content) {
        OpenString string = new OpenString(reply);
        JsonPrinter printer = new JsonPrinter(layout, string);
        content.accept(printer);
        string.end(printer.rest());
    }

    static void text(Node value, Layout layout, RespWriter reply) {
        text(layout, reply, sink -> Walker.walk(value, sink));
    }

    /** An array with an answer for each match. */
    static void forEach(
            PathSearch search, JsonPath path, JsonDocument document, RespWriter reply, Consumer<Node> answer) {
        RespWriter.OpenAggregate array = reply.open();
        long[] count = {0};
        search.forEach(path, document, match -> {
            answer.accept(match);
            count[0]++;
            CommandExecutor.requireWholeReply(reply);
        });
        array.endArray(count[0]);
    }

    static void formatted(Node value, Format format, Layout layout, RespWriter reply) {
        if (format == Format.EXPAND && value.isContainer()) {
            if (value.isObject()) {
                reply.map(value.length());
            } else {
                reply.array(value.length());
            }
            children(value, reply, child -> formatted(child, format, layout, reply));
        } else if (format == Format.EXPAND || (format == Format.EXPAND1 && value.kind() <= Item.NUMBER)) {
            scalar(value, reply);
        } else {
            text(value, layout, reply);
        }
    }

    /** The form of JSON.RESP, in which an array or an object is a list that starts with its bracket. */
    static void bracketed(Node value, RespWriter reply) {
        if (value.isContainer()) {
            reply.array(1 + value.length() * (value.isObject() ? 2L : 1));
            reply.status(value.isObject() ? "{" : "[");
            children(value, reply, child -> bracketed(child, reply));
        } else if (value.type() == Node.Type.BOOLEAN) {
            reply.status(value.text().toString());
        } else {
            scalar(value, reply);
        }
    }

    static void scalar(Node value, RespWriter reply) {
        if (value.isString()) {
            string(value, reply);
        } else if (value.isSigned()) {
            reply.integer(value.toLong());
        } else if (value.isNumber()) {
            reply.decimal(value.toDouble());
        } else if (value.type() == Node.Type.BOOLEAN) {
            reply.bool(value.isTrue());
        } else {
            reply.nullBulk();
        }
    }

    private static void string(Node value, RespWriter reply) {
        OpenString string = new OpenString(reply);
        if (value.isLong()) {
            for (Children pieces = value.children(0); pieces.next(); ) {
                string.accept(pieces.content());
            }
        }
        string.end(value.isLong() ? new Slice() : value.text());
    }

    private static void children(Node container, RespWriter reply, Consumer<Node> answer) {
        for (Children children = container.children(0); children.next(); ) {
            if (container.isObject()) {
                reply.bulk(children.name());
            }
            answer.accept(children.value());
        }
    }
}
