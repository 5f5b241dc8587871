package dev.kermes.server.scripting;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.dispatch.ScriptCalls;
import dev.kermes.server.scripting.Stack.LuaType;
import dev.kermes.server.scripting.Stack.Word;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns what a script returns into the client's reply. */
record LuaToReply(Stack stack, ScriptCalls calls, RespWriter reply) {
    /** The fields that give a table a meaning other than that of an array. The first one that is set counts. */
    private static final List<Word> MARKS =
            List.of(Word.ERR, Word.OK, Word.DOUBLE, Word.BIG_NUMBER, Word.VERBATIM_STRING, Word.MAP, Word.SET);

    /** Writes the value on top of the stack, and pops it. If the script is stopped meanwhile, nothing is written. */
    void write(LuaType type) {
        long start = reply.queue().size();
        try {
            writeValue(type);
        } catch (ScriptError stopped) {
            reply.queue().truncate(start);
            throw stopped;
        }
    }

    private void writeValue(LuaType type) {
        stack.visit();
        switch (type) {
            case STRING -> reply.bulk(stack.string(-1));
            case NUMBER -> reply.integer((long) stack.number(-1));
            case BOOLEAN -> writeBoolean(stack.isTrue(-1));
            case TABLE -> writeTable();
            default -> reply.nullBulk();
        }
        stack.pop(1);
    }

    /** Writes what {@link PlainScripts#run} has returned. */
    void writePlain(@Nullable Object value) {
        if (value instanceof Double number) {
            reply.integer(number.longValue());
        } else if (value instanceof Boolean truth) {
            writeBoolean(truth);
        } else if (value instanceof PlainScripts.Table table) {
            new ReplyToLua(stack).push(table.reply);
            write(LuaType.TABLE);
        } else {
            reply.bulkOrNull((Slice) value);
        }
    }

    private void writeBoolean(boolean truth) {
        if (truth && !calls.isResp3()) {
            reply.integer(1);
        } else if (calls.isResp3()) {
            reply.bool(truth);
        } else {
            reply.nullBulk();
        }
    }

    private void writeTable() {
        if (!stack.reserve(4)) {
            calls.fail("ERR reached lua stack limit", "");
            return;
        }
        // A table that holds itself twice has no end, but the client's limit on replies does.
        if (reply.queue().isDiscarding()) {
            return;
        }
        for (Word mark : MARKS) {
            LuaType type = stack.pushField(mark);
            boolean written = type != LuaType.NIL && writeMarked(mark, type);
            stack.pop(1);
            if (written) {
                return;
            }
        }
        int count = 0;
        while (stack.pushItem(count + 1) != LuaType.NIL) {
            stack.pop(1);
            count++;
        }
        stack.pop(1);
        reply.array(count);
        for (int position = 1; position <= count; position++) {
            writeValue(stack.pushItem(position));
        }
    }

    private boolean writeMarked(Word mark, LuaType type) {
        if (type == LuaType.STRING && mark == Word.ERR) {
            calls.fail(text(), "");
        } else if (type == LuaType.STRING && mark == Word.OK) {
            reply.status(text());
        } else if (type == LuaType.STRING && mark == Word.BIG_NUMBER) {
            reply.bigNumber(text().replace('\r', ' ').replace('\n', ' '));
        } else if (type == LuaType.NUMBER && mark == Word.DOUBLE) {
            reply.decimal(stack.number(-1));
        } else if (type == LuaType.TABLE && (mark == Word.MAP || mark == Word.SET)) {
            writePairs(mark == Word.MAP);
        } else {
            return type == LuaType.TABLE && mark == Word.VERBATIM_STRING && writeVerbatim();
        }
        return true;
    }

    private void writePairs(boolean withValues) {
        long count = 0;
        for (stack.pushNil(); stack.next(); stack.pop(1)) {
            count++;
        }
        if (withValues) {
            reply.map(count);
        } else {
            reply.set(count);
        }
        for (stack.pushNil(); stack.next(); ) {
            stack.pushCopy(-2);
            writeValue(stack.type(-1));
            if (withValues) {
                writeValue(stack.type(-1));
            } else {
                stack.pop(1);
            }
        }
    }

    private boolean writeVerbatim() {
        String format = stack.pushField(Word.FORMAT) == LuaType.STRING ? text() : null;
        stack.pop(1);
        Slice text = stack.pushField(Word.STRING) == LuaType.STRING ? stack.string(-1) : null;
        stack.pop(1);
        if (format == null || text == null) {
            return false;
        }
        reply.verbatim((format + "   ").substring(0, 3), text.toString());
        return true;
    }

    private String text() {
        return stack.string(-1).toString();
    }
}
