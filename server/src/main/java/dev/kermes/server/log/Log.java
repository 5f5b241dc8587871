package dev.kermes.server.log;

import java.time.InstantSource;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The server's log, in Redis's layout. A message is always one line, whatever a client managed to put in it. */
public final class Log {
    private static final List<String> LEVELS = List.of("debug", "verbose", "notice", "warning", "nothing");
    private static final String MARKS = ".-*#";
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("dd MMM yyyy HH:mm:ss.SSS", Locale.ROOT).withZone(ZoneId.systemDefault());

    private final Consumer<String> lines;
    private final InstantSource clock;
    private final long pid = ProcessHandle.current().pid();
    private volatile int threshold = LEVELS.indexOf("notice");

    public Log(Consumer<String> lines, InstantSource clock) {
        this.lines = lines;
        this.clock = clock;
    }

    public static String oneLine(String text) {
        return CONTROL.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(
                        String.format("\\x%02x", (int) found.group().charAt(0))));
    }

    public void setLevel(String level) {
        threshold = LEVELS.indexOf(level);
    }

    public void verbose(String message) {
        write("verbose", message);
    }

    public void notice(String message) {
        write("notice", message);
    }

    public void warning(String message) {
        write("warning", message);
    }

    /** Reports a fault in Kermes itself, with its stack. */
    public void bug(String message, Throwable cause) {
        warning(message + ": " + cause);
        for (StackTraceElement frame : cause.getStackTrace()) {
            warning("    at " + frame);
        }
    }

    private void write(String level, String message) {
        int rank = LEVELS.indexOf(level);
        if (rank >= threshold) {
            lines.accept(
                    pid + ":M " + TIME.format(clock.instant()) + " " + MARKS.charAt(rank) + " " + oneLine(message));
        }
    }
}
