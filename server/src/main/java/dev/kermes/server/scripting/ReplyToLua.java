package dev.kermes.server.scripting;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.server.scripting.Stack.Word;

/** Turns a command's reply into the value that a script gets. */
final class ReplyToLua {
    private static final int FORMAT_BYTES = "txt".length();

    private final Stack stack;
    private final Slice piece = new Slice();
    private Slice reply = piece;
    private int at;

    ReplyToLua(Stack stack) {
        this.stack = stack;
    }

    /** Pushes the reply that is in the queue. */
    void push(ByteQueue queue) {
        Slice whole = queue.peek(piece);
        if (whole.length() < queue.size()) {
            whole = Slice.of(new byte[Math.toIntExact(queue.size())]);
            queue.moveTo(whole.array());
        }
        push(whole);
    }

    void push(Slice whole) {
        reply = whole;
        at = 0;
        try {
            pushNext();
        } finally {
            reply = piece;
        }
    }

    private void pushNext() {
        byte type = reply.at(at);
        int start = at + 1;
        while (reply.at(at) != '\r') {
            at++;
        }
        Slice line = reply.part(start, at);
        at += 2;
        switch (type) {
            case ':' -> stack.pushNumber((double) Integers.parse(line));
            case '$' -> pushBulk((int) Integers.parse(line));
            case '*', '>' -> pushArray((int) Integers.parse(line));
            case '+' -> pushWrapped(Word.OK, line);
            case '-' -> pushWrapped(Word.ERR, line);
            case '(' -> pushWrapped(Word.BIG_NUMBER, line);
            case '%' -> pushPairs(Word.MAP, Integers.parse(line));
            case '~' -> pushPairs(Word.SET, Integers.parse(line));
            case '=' -> pushVerbatim(take((int) Integers.parse(line)));
            case '#' -> stack.pushBoolean(line.at(0) == 't');
            case ',' -> {
                stack.pushNumber(Doubles.parseSaturating(line));
                stack.wrap(Word.DOUBLE);
            }
            case '|' -> {
                pushPairs(Word.MAP, Integers.parse(line));
                stack.pop(1); // Scripts do not see attributes.
                pushNext();
            }
            default -> stack.pushNil();
        }
    }

    private Slice take(int length) {
        at += length + 2;
        return reply.part(at - length - 2, at - 2);
    }

    private void pushBulk(int length) {
        if (length < 0) {
            stack.pushBoolean(false);
        } else {
            stack.push(take(length));
        }
    }

    private void pushWrapped(Word key, Slice text) {
        stack.push(text);
        stack.wrap(key);
    }

    private void pushArray(int count) {
        if (count < 0) {
            stack.pushBoolean(false);
            return;
        }
        stack.reserve(1);
        stack.pushTable(count);
        for (int position = 1; position <= count; position++) {
            pushNext();
            stack.setItem(position);
        }
    }

    private void pushPairs(Word kind, long count) {
        stack.reserve(2);
        stack.pushTable(0);
        for (long i = 0; i < count; i++) {
            pushNext();
            if (kind == Word.MAP) {
                pushNext();
            } else {
                stack.pushBoolean(true);
            }
            stack.setPair(-3);
        }
        stack.wrap(kind);
    }

    private void pushVerbatim(Slice text) {
        pushWrapped(Word.STRING, text.part(FORMAT_BYTES + 1, text.length()));
        stack.push(text.part(0, FORMAT_BYTES));
        stack.setField("format");
        stack.wrap(Word.VERBATIM_STRING);
    }
}
