package dev.kermes.server.type.sketch;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.sketch.SketchShape;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Keyspace;
import org.jspecify.annotations.Nullable;

/** How RedisBloom's commands read their words and keys. Each has its own text for every error. */
public final class SketchCommands {
    /** The most bytes in a reply of BF.SCANDUMP or CF.SCANDUMP. */
    private static final int CHUNK_BYTES = 16 << 20;

    private SketchCommands() {}

    public static void require(boolean holds, String error) {
        if (!holds) {
            throw new CommandException(error);
        }
    }

    public static long integer(Args args, int index, String error) {
        return args.integer(index, Long.MIN_VALUE, Long.MAX_VALUE, error);
    }

    public static double decimal(Args args, int index, String error) {
        double number = Doubles.parse(args.get(index));
        require(!Double.isNaN(number), error);
        return number;
    }

    /** The position after the first such keyword from {@code first} on, or 0. Words that are no keyword are ignored. */
    public static int after(Args args, int first, String keyword) {
        for (int i = first; i < args.count(); i++) {
            if (args.is(i, keyword)) {
                return i + 1;
            }
        }
        return 0;
    }

    public static <T extends Sketch> T existing(Slice key, SketchType<T> type, String error, Keyspace keys) {
        T value = keys.read(key, type);
        if (value == null) {
            throw new CommandException(error);
        }
        return value;
    }

    public static <T extends Sketch> Edit<T> editExisting(Slice key, SketchType<T> type, String error, Keyspace keys) {
        Edit<T> edit = keys.edit(key, type);
        if (edit == null) {
            throw new CommandException(error);
        }
        return edit;
    }

    /** For the commands to which a key of another type is as good as none. */
    public static <T extends Sketch> @Nullable T ifOfType(@Nullable Entry entry, SketchType<T> type) {
        return entry == null || entry.type() != type ? null : entry.as(type);
    }

    /** Answers with the chunk after a cursor. If there is none, it returns false and leaves the reply's last element open. */
    public static boolean scanDump(Sketch filter, long cursor, RespWriter reply) {
        reply.array(2);
        long offset = cursor - SketchShape.HEADER_CURSOR;
        if (cursor != 0 && filter.restOfPart(offset) == 0) {
            reply.integer(0);
            return false;
        }
        Slice chunk = cursor == 0 ? filter.shape().header() : filter.read(offset, CHUNK_BYTES);
        reply.integer(cursor == 0 ? SketchShape.HEADER_CURSOR : SketchShape.cursorOf(offset, chunk));
        reply.bulk(chunk);
        return true;
    }

    /** A pair in the reply of an INFO command. */
    public static void field(String title, long value, RespWriter reply) {
        reply.status(title);
        reply.integer(value);
    }
}
