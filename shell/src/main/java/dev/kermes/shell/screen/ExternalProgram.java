package dev.kermes.shell.screen;

import dev.kermes.protocol.Slice;
import dev.kermes.shell.io.InputBuffer;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.io.SafeText;
import dev.kermes.shell.io.Spool;
import dev.kermes.shell.io.Threads;
import dev.kermes.shell.options.ProcessBytes;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs a command line of the user's own in sh, or on Windows in cmd: what they typed after a pipe, or their pager or editor. A reply reaches
 * it only as its input, or in a file. Each char of a line stands for one byte.
 */
public final class ExternalProgram {
    private static final int NOT_FOUND = 127;
    private static final int LINE_BYTES = 64 << 10;

    private ExternalProgram() {}

    /** Returns its status. What it prints goes through {@link OutputWriter#text}, since it may repeat a hostile value. */
    public static int filter(String line, InputStream input, OutputWriter out) throws IOException {
        // A pipe would stay open for as long as a program such as xclip goes on in the background.
        Path file = Files.createTempFile(Spool.temporaryFolder(), "kermes-", "");
        try (InputStream printed = new FileInputStream(file.toFile())) {
            Process process;
            try {
                process = builder(line)
                        .redirectErrorStream(true)
                        .redirectOutput(file.toFile())
                        .start();
            } finally {
                Spool.unlink(file);
            }
            int status = await(feed(process, input, false));
            copyText(printed, out);
            return status;
        }
    }

    /** Ctrl-C stops the program, and leaves this thread interrupted. */
    public static int await(Process process) throws InterruptedIOException {
        try {
            return process.waitFor();
        } catch (InterruptedException e) {
            process.descendants().forEach(ProcessHandle::destroy);
            process.destroy();
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted.");
        }
    }

    /** For input that has no end. It writes to the terminal itself, so that it shows each line at once. */
    public static Process start(String line) throws IOException {
        return builder(line)
                .inheritIO()
                .redirectInput(ProcessBuilder.Redirect.PIPE)
                .start();
    }

    /** Opens a file in $VISUAL, $EDITOR, or else vi or Notepad, and returns that program's status. */
    public static int edit(Path file, UserTerminal terminal) throws IOException {
        String editor = Stream.of("VISUAL", "EDITOR")
                .map(name -> Objects.requireNonNullElse(ProcessBytes.variable(name), ""))
                .filter(name -> !name.isBlank())
                .findFirst()
                .orElse(ProcessBytes.IS_WINDOWS ? "notepad" : "vi");
        ProcessBuilder builder = builder(
                        editor + (ProcessBytes.IS_WINDOWS ? " \"" + SafeText.encode(file.toString()) + '"' : " \"$1\""))
                .inheritIO();
        if (!ProcessBytes.IS_WINDOWS) {
            builder.command().add(file.toString());
        }
        return attend(terminal, builder::start);
    }

    /** Returns false if there is no such pager. Only less is given colours, since it can be told to show them. */
    static boolean page(String pager, Spool text, UserTerminal terminal) throws IOException {
        ProcessBuilder builder = builder(pager).inheritIO().redirectInput(ProcessBuilder.Redirect.PIPE);
        builder.environment().merge("LESS", "-R", (own, added) -> own + " " + added);
        InputStream input = text.read();
        return attend(terminal, () -> feed(builder.start(), input, !pager.matches("(\\S*/)?less(\\s.*)?")))
                != NOT_FOUND;
    }

    /** Waits for a program that has the terminal, and that decides for itself what Ctrl-C means. */
    private static int attend(UserTerminal terminal, UserTerminal.Job<Process> start) throws IOException {
        return terminal.onCtrlC(
                () -> {}, () -> terminal.lend(() -> start.run().onExit().join().exitValue()));
    }

    /**
     * Java would encode the line by the locale, and lose what does not fit, so printf makes its bytes. The trap has sh
     * wait for a program that outlives Ctrl-C.
     */
    private static ProcessBuilder builder(String line) {
        if (ProcessBytes.IS_WINDOWS) {
            // Java would quote the line by rules that cmd does not follow, so it travels in a variable.
            ProcessBuilder builder = new ProcessBuilder("cmd.exe", "/d", "/c", "%KERMES_COMMAND%");
            builder.environment().put("KERMES_COMMAND", SafeText.decode(Slice.of(line)));
            return builder;
        }
        String escaped = line.chars()
                .mapToObj(c -> c == '\\' || c > '~' ? "\\0%03o".formatted(c) : Character.toString(c))
                .collect(Collectors.joining());
        return new ProcessBuilder(
                "sh", "-c", "trap : INT; line=$(printf %b \"$1\"); shift; eval \"$line\"", "sh", escaped);
    }

    private static Process feed(Process process, InputStream input, boolean dropsColours) {
        Threads.start("program input", () -> {
            try (OutputStream to = process.getOutputStream()) {
                byte[] piece = new byte[LINE_BYTES];
                boolean inColour = false;
                for (int count = input.read(piece); count > 0; count = input.read(piece)) {
                    int kept = 0;
                    for (int i = 0; i < count; i++) {
                        boolean dropped = inColour || (dropsColours && piece[i] == '\033');
                        inColour = dropped && piece[i] != 'm';
                        piece[kept] = piece[i];
                        kept += dropped ? 0 : 1;
                    }
                    to.write(piece, 0, kept);
                }
            } catch (IOException enough) {
                // It has stopped reading, as head does.
            }
        });
        return process;
    }

    /** In whole lines where it can, so that no character is split. */
    private static void copyText(InputStream from, OutputWriter out) throws IOException {
        InputBuffer input = new InputBuffer(from);
        for (boolean more = true; more; ) {
            more = input.fill();
            if (Thread.currentThread().isInterrupted()) {
                return;
            }
            Slice held = new Slice().set(input.bytes(), input.start(), input.size());
            int end = held.length();
            while (more && end > 0 && held.at(end - 1) != '\n') {
                end--;
            }
            end = end == 0 && held.length() >= LINE_BYTES ? SafeText.boundary(held, held.length() - 1) : end;
            out.text(held.part(0, end));
            input.skipTo(input.start() + end);
        }
    }
}
