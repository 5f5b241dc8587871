package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.JsonSink;

/** Shows a value to a sink, at once or in steps. Between steps it keeps only positions, so blocks may move. */
final class Walker {
    /** What an entry counts for, besides its bytes. */
    private static final int ENTRY_BYTES = 8;

    private final JsonSink sink;

    /** For each value that is open between steps, the index of the child that is open or comes next. */
    private int[] indexes = {};

    private int open;
    private long bytesLeft;

    Walker(JsonSink sink) {
        this.sink = sink;
    }

    static void walk(Node node, JsonSink sink) {
        new Walker(sink).step(node, Long.MAX_VALUE);
    }

    /** Goes on for about so many bytes, and returns whether the value has ended. */
    boolean step(Node node, long bytes) {
        bytesLeft = bytes;
        if (node.isContainer() || node.isLong()) {
            return visit(node, 0);
        }
        scalar(node.kind(), node.text());
        return true;
    }

    private boolean visit(Node node, int level) {
        boolean object = node.isObject();
        boolean string = node.isString();
        if (level >= open && !string) {
            sink.begin(object);
        }
        for (Children children = node.children(level < open ? indexes[level] : 0); children.next(); ) {
            if (level + 1 >= open) {
                open = 0;
                if (bytesLeft <= 0) {
                    open = level + 1;
                    indexes = new int[open];
                    indexes[level] = children.index();
                    return false;
                }
                bytesLeft -= ENTRY_BYTES;
                if (object) {
                    bytesLeft -= children.name().length();
                    sink.name(children.name());
                }
            }
            if (string) {
                bytesLeft -= children.content().length();
                sink.string(children.content(), false);
            } else if (!children.hasChildren()) {
                scalar(children.kind(), children.content());
            } else if (!visit(children.value(), level + 1)) {
                indexes[level] = children.index();
                return false;
            }
        }
        if (string) {
            sink.string(new Slice(), true);
        } else {
            sink.end(object);
        }
        return true;
    }

    private void scalar(int kind, Slice content) {
        bytesLeft -= content.length();
        if (kind == Item.STRING) {
            sink.string(content, true);
        } else {
            sink.literal(content);
        }
    }
}
