package dev.kermes.server.scripting;

import dev.kermes.protocol.Slice;
import dev.kermes.server.scripting.LuaPattern.Balanced;
import dev.kermes.server.scripting.LuaPattern.Fault;
import dev.kermes.server.scripting.LuaPattern.Frontier;
import dev.kermes.server.scripting.LuaPattern.Mark;
import dev.kermes.server.scripting.LuaPattern.Repeat;
import dev.kermes.server.scripting.LuaPattern.Run;
import dev.kermes.server.scripting.LuaPattern.Step;
import java.nio.ByteBuffer;

/**
 * Finds a pattern where Lua's own matcher might take long. That one reaches no hook, so SCRIPT KILL could not stop it,
 * and a long pattern overflows its stack. patterns.lua builds the string functions on {@link #search}.
 */
final class PatternSearch {
    private static final int NONE = -1;

    private final Stack stack;
    private final ScriptWatchdog watchdog;
    private final int[] marks = new int[64];
    private String lastText = "";
    private LuaPattern pattern = new LuaPattern(lastText);
    private ByteBuffer subject = ByteBuffer.allocate(0);

    PatternSearch(LuaInterpreter lua) {
        stack = lua.stack;
        watchdog = lua.watchdog;
    }

    /** Takes a string, a pattern, an offset from 0, and whether the pattern is plain. Answers as {@code string.find}. */
    int search(LuaArguments arguments) {
        arguments.push(1);
        subject = stack.strings.view(-1);
        int from = (int) arguments.number(3);
        if (arguments.isGiven(4)) {
            arguments.push(2);
            return searchPlain(stack.strings.view(-1), from);
        }
        String text = arguments.string(2).toString();
        if (!text.equals(lastText)) {
            lastText = text;
            pattern = new LuaPattern(text);
        }
        for (int start = from; start <= (pattern.anchored ? from : subject.capacity()); start++) {
            int end = match(0, start);
            if (end != NONE) {
                return pushSpan(start, end) + pushCaptures();
            }
        }
        return 0;
    }

    private int searchPlain(ByteBuffer wanted, int from) {
        int length = wanted.capacity();
        for (int start = from; start <= subject.capacity() - length; start++) {
            watchdog.spend(1);
            if (length == 0 || (subject.get(start) == wanted.get(0) && holds(start, wanted))) {
                return pushSpan(start, start + length);
            }
        }
        return 0;
    }

    private int pushSpan(int start, int end) {
        stack.pushNumber(start + 1);
        stack.pushNumber(end);
        return 2;
    }

    private int pushCaptures() {
        stack.reserve(pattern.captures);
        for (int capture = 0; capture < pattern.captures; capture++) {
            if (pattern.positions.get(capture)) {
                stack.pushNumber(marks[2 * capture] + 1);
            } else {
                byte[] bytes = new byte[marks[2 * capture + 1] - marks[2 * capture]];
                subject.get(marks[2 * capture], bytes);
                stack.push(Slice.of(bytes));
            }
        }
        return pattern.captures;
    }

    /** Where the steps from {@code first} on end, if they match at {@code start}. */
    private int match(int first, int start) {
        int at = start;
        for (int index = first; index < pattern.steps.size() && at != NONE; index++) {
            watchdog.spend(1);
            Step step = pattern.steps.get(index);
            if (step instanceof Run run && run.least() != run.most()) {
                return tryLengths(run, index + 1, at);
            }
            at = pass(step, at);
        }
        return at;
    }

    private int tryLengths(Run run, int next, int start) {
        int length = 0;
        for (; length < run.most() && takes(run, start + length); length++) {
            watchdog.spend(1);
            int end = run.greedy() ? NONE : match(next, start + length);
            if (end != NONE) {
                return end;
            }
        }
        for (int shortest = run.greedy() ? run.least() : length; length >= shortest; length--) {
            int end = match(next, start + length);
            if (end != NONE) {
                return end;
            }
        }
        return NONE;
    }

    /** Where a step ends that has only one way to match. */
    private int pass(Step step, int at) {
        if (step instanceof Run run) {
            return takes(run, at) ? at + 1 : NONE;
        } else if (step instanceof Mark mark) {
            marks[mark.place()] = at;
            return at;
        } else if (step instanceof Frontier frontier) {
            return !frontier.bytes().get(byteAt(at - 1)) && frontier.bytes().get(byteAt(at)) ? at : NONE;
        } else if (step instanceof Balanced pair) {
            return passBalanced(pair, at);
        } else if (step instanceof Repeat repeat) {
            int start = marks[2 * repeat.capture()];
            ByteBuffer again = subject.slice(start, marks[2 * repeat.capture() + 1] - start);
            return !pattern.positions.get(repeat.capture()) && holds(at, again) ? at + again.capacity() : NONE;
        } else if (step instanceof Fault fault) {
            throw new ScriptError(fault.complaint());
        }
        return at == subject.capacity() ? at : NONE;
    }

    private int passBalanced(Balanced pair, int start) {
        int depth = byteAt(start) == pair.open() ? 1 : 0;
        for (int at = start + 1; depth > 0 && at < subject.capacity(); at++) {
            watchdog.spend(1);
            depth += byteAt(at) == pair.close() ? -1 : byteAt(at) == pair.open() ? 1 : 0;
            if (depth == 0) {
                return at + 1;
            }
        }
        return NONE;
    }

    private boolean holds(int start, ByteBuffer bytes) {
        watchdog.spend(bytes.capacity() / Long.BYTES);
        return bytes.capacity() <= subject.capacity() - start
                && subject.slice(start, bytes.capacity()).equals(bytes);
    }

    private boolean takes(Run run, int at) {
        return at < subject.capacity() && run.bytes().get(subject.get(at) & 0xff);
    }

    /** 0 outside the subject. */
    private int byteAt(int at) {
        return at >= 0 && at < subject.capacity() ? subject.get(at) & 0xff : 0;
    }
}
