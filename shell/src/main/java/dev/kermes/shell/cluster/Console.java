package dev.kermes.shell.cluster;

import dev.kermes.protocol.Slice;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.LineInput;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.io.Stdio;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;

/** What the tool says and asks. Scripts read these lines, so they keep redis-cli's words, master and slave included. */
final class Console {
    private final Stdio stdio;
    private final LineInput answers;
    private final boolean agreed;

    /** If {@code agreed}, nothing needs to be confirmed. */
    Console(Stdio stdio, boolean agreed) {
        this.stdio = stdio;
        this.answers = new LineInput(stdio.in());
        this.agreed = agreed;
    }

    Stdio stdio() {
        return stdio;
    }

    /** Prints a line. On a terminal, its beginning gives it a colour. */
    void say(String line) {
        OutputWriter out = stdio.out();
        String style = out.isTerminal() && OutputWriter.isColourWanted() ? style(line) : "";
        out.write(style).text(Slice.of(line)).line(style.isEmpty() ? "" : "\033[0m");
    }

    /** Prints part of a line. */
    void write(String text) {
        stdio.out().text(Slice.of(text)).flush();
    }

    void warn(String line) {
        stdio.warn(line);
    }

    /** Prints a line, and returns what ends the program with status 1. */
    Failure refuse(String line) {
        say(line);
        return new Failure("");
    }

    /** Asks for something that an option could have given. A person may try again if the reader refuses it. */
    <T> T ask(String question, String option, Function<String, T> reader) {
        while (true) {
            write(question);
            Slice answer = answers.next();
            while (answer == null && answers.fill()) {
                answer = answers.next();
            }
            if (answer == null || !stdio.inIsTerminal()) {
                say("");
            }
            if (answer == null) {
                throw new Failure("The input ended before an answer. " + option + " gives one.");
            }
            try {
                return reader.apply(answer.toString().strip());
            } catch (Failure e) {
                if (!stdio.inIsTerminal()) {
                    throw e;
                }
                say(e.line());
            }
        }
    }

    boolean confirm(String question) {
        return agreed || ask(question, "--cluster-yes", "yes"::equalsIgnoreCase);
    }

    /** As {@code [0-99],[200]}. */
    static String ranges(BitSet slots) {
        List<String> ranges = new ArrayList<>();
        for (int first = slots.nextSetBit(0); first >= 0; ) {
            int end = slots.nextClearBit(first);
            ranges.add("[" + first + (end == first + 1 ? "" : "-" + (end - 1)) + "]");
            first = slots.nextSetBit(end);
        }
        return String.join(",", ranges);
    }

    private static String style(String line) {
        if (line.startsWith("[OK]")) {
            return "\033[1;32m";
        } else if (line.startsWith("[ERR]")) {
            return "\033[1;31m";
        } else if (line.startsWith("[WARNING]") || line.startsWith("***")) {
            return "\033[1;33m";
        }
        return line.startsWith(">>>") ? "\033[1m" : "";
    }
}
