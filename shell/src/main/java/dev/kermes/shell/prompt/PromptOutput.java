package dev.kermes.shell.prompt;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.shell.client.ShellSession;
import dev.kermes.shell.format.Destination;
import dev.kermes.shell.format.Printer;
import dev.kermes.shell.format.ReplyFormat;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.io.Palette;
import dev.kermes.shell.io.SafeText;
import dev.kermes.shell.io.Spool;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.io.Threads;
import dev.kermes.shell.io.Units;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.CliOption;
import dev.kermes.shell.options.ProcessBytes;
import dev.kermes.shell.options.ShellOption;
import dev.kermes.shell.pretty.PrettyFormat;
import dev.kermes.shell.screen.ExternalProgram;
import dev.kermes.shell.screen.Pager;
import dev.kermes.shell.screen.UserTerminal;
import dev.kermes.shell.script.ShellInterpreter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Leads the output of one line to the screen or the pager, to a file, or through a program. */
final class PromptOutput {
    private static final long POLL_NS = Threads.SECOND_NS / 20;

    private final UserTerminal terminal;
    private final Preferences preferences;
    private final CliArguments arguments;
    private final Stdio screen;
    private final Printer printer;
    private final ShellSession session;

    PromptOutput(
            UserTerminal terminal,
            Preferences preferences,
            CliArguments arguments,
            Stdio screen,
            ShellInterpreter interpreter) {
        this.terminal = terminal;
        this.preferences = preferences;
        this.arguments = arguments;
        this.screen = screen;
        this.printer = interpreter.printer();
        this.session = interpreter.session();
    }

    /** Prints straight to the screen from now on, in the preferred format. */
    void reset() {
        printer.setDestination(forScreen(screen.out(), screen.err()));
    }

    /** Holds the output back until it is known whether it needs the pager. */
    void page(ShellSession.Work action) throws IOException {
        if (!preferences.usesPager() || !screen.out().isTerminal()) {
            action.run();
            return;
        }
        try (Spool spool = new Spool()) {
            try {
                divert(forScreen(new OutputWriter(spool, true), screen.err()), action);
            } finally {
                show(spool);
            }
        }
    }

    /** The program runs only once there is output, so an error reply does not start it. */
    void pipe(String program, ShellSession.Work action) throws IOException {
        try (Spool spool = new Spool()) {
            divert(forMachine(new OutputWriter(spool, false), screen.err()), action);
            if (spool.size() > 0) {
                page(() -> terminal.lend(() -> ExternalProgram.filter(
                        program, spool.read(), printer.destination().out())));
            }
        }
    }

    /**
     * The file is opened first, so that no command runs whose reply could not be kept. It is emptied only when there is
     * something to put in it.
     *
     * @param exact whether the output is one value, which then gets no line feed
     */
    void save(Redirection redirection, BooleanSupplier exact, ShellSession.Work action) throws IOException {
        String name = redirection.target();
        boolean appends = redirection.operator().equals(Redirection.APPEND);
        Path path = path(name);
        boolean isNew = !Files.exists(path, LinkOption.NOFOLLOW_LINKS);
        try (FileChannel file = open(name, appends);
                Spool spool = new Spool()) {
            try {
                divert(forMachine(new OutputWriter(spool, false), screen.err()), action);
            } finally {
                // The replies that came before a failure or Ctrl-C may be the only copy of what their commands removed.
                boolean interrupted = Thread.interrupted();
                if (spool.size() > 0) {
                    long bytes = spool.size()
                            - (!appends && exact.getAsBoolean() && isRaw()
                                    ? arguments
                                            .text(ShellOption.REPLY_DELIMITER, "\n")
                                            .length()
                                    : 0);
                    write(spool, bytes, file, name, !appends && Files.isRegularFile(path));
                    screen.warn((appends ? "Added " : "Wrote ") + Units.bytes(bytes) + " to " + name + ".");
                } else if (isNew) {
                    Files.deleteIfExists(path);
                }
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        }
    }

    private static void write(Spool spool, long bytes, FileChannel file, String name, boolean truncates) {
        try {
            spool.read().transferTo(Channels.newOutputStream(file));
            if (truncates) {
                file.truncate(bytes);
            }
        } catch (IOException e) {
            throw new Failure("Cannot write '" + name + "'", e);
        }
    }

    /** For messages, which go on until Ctrl-C, until the program ends, or until there can be no more. */
    void stream(Redirection redirection, ShellSession.Work start, BooleanSupplier goesOn, Runnable stop)
            throws IOException {
        String target = redirection.target();
        Process program = redirection.isPipe() ? ExternalProgram.start(target) : null;
        OutputStream sink = program != null ? program.getOutputStream() : Channels.newOutputStream(open(target, true));
        try (StreamSink messages = new StreamSink(sink)) {
            if (program == null
                    && !redirection.operator().equals(Redirection.APPEND)
                    && Files.isRegularFile(path(target))) {
                Files.write(path(target), new byte[0]);
            }
            // The program writes to the terminal itself, so what it is given must be safe there.
            divert(forMachine(new OutputWriter(messages, program != null), screen.err()), () -> {
                start.run();
                if (goesOn.getAsBoolean()) {
                    screen.warn("Reading messages... (Ctrl-C stops)");
                }
                while (goesOn.getAsBoolean()
                        && messages.failure() == null
                        && (program == null || program.isAlive())
                        && !Thread.interrupted()) {
                    Threads.sleep(POLL_NS);
                }
                stop.run();
            });
            IOException failure = messages.failure();
            if (program == null && failure != null) {
                throw new Failure("Cannot write '" + target + "'", failure);
            }
        } finally {
            if (program != null) {
                ExternalProgram.await(program);
            }
        }
    }

    /** What an action would show on the screen, with its errors, and after a program if one is given. */
    ByteBuffer capture(@Nullable String program, ShellSession.Work action) {
        ByteArrayOutputStream shown = new ByteArrayOutputStream();
        OutputWriter out = new OutputWriter(shown, true);
        try (Spool spool = new Spool()) {
            session.holdingMessages(() -> divert(
                    program == null ? forScreen(out, out) : forMachine(new OutputWriter(spool, false), out), action));
            if (program != null && spool.size() > 0) {
                ExternalProgram.filter(program, spool.read(), out);
            }
        } catch (IOException | Failure e) {
            out.write(Palette.of(out).bad(SafeText.oneLine(Failure.reason(e))));
        }
        out.flush();
        return ByteBuffer.wrap(shown.toByteArray());
    }

    private void divert(Destination to, ShellSession.Work action) throws IOException {
        Destination before = printer.destination();
        printer.setDestination(to);
        try {
            action.run();
        } finally {
            printer.setDestination(before);
            to.out().flush();
        }
    }

    private void show(Spool spool) throws IOException {
        if (spool.size() == 0 || Thread.currentThread().isInterrupted() || Pager.show(spool, terminal, screen.out())) {
            return;
        }
        InputStream text = spool.read();
        byte[] piece = new byte[16 << 10];
        int last = '\n';
        for (int count = text.read(piece); count > 0; count = text.read(piece)) {
            screen.out().write(new Slice().set(piece, 0, count));
            last = piece[count - 1];
        }
        screen.out().write(last == '\n' ? "" : "\n").flush();
    }

    private Destination forScreen(OutputWriter out, OutputWriter err) {
        CliOption style = preferences.style();
        return new Destination(
                new Stdio(screen.in(), true, out, err),
                style,
                style == ShellOption.PRETTY ? new PrettyFormat(terminal::columns) : ReplyFormat.of(style, arguments),
                false);
    }

    /** Files and programs get what a script would: bare values, unless CSV or JSON is chosen. */
    private Destination forMachine(OutputWriter out, OutputWriter err) {
        CliOption style = isRaw() ? ShellOption.RAW : preferences.style();
        return new Destination(new Stdio(screen.in(), true, out, err), style, ReplyFormat.of(style, arguments), true);
    }

    private boolean isRaw() {
        return List.of(ShellOption.PRETTY, ShellOption.NO_RAW, ShellOption.RAW).contains(preferences.style());
    }

    private static Path path(String name) {
        try {
            return ProcessBytes.path(ProcessBytes.expandHome(name));
        } catch (IllegalArgumentException e) {
            throw new Failure("'" + name + "' cannot be the name of a file.");
        }
    }

    private static FileChannel open(String name, boolean appends) {
        try {
            return DataFiles.open(
                    path(name),
                    StandardOpenOption.CREATE,
                    appends ? StandardOpenOption.APPEND : StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new Failure("Not sent: cannot write '" + name + "'", e);
        }
    }
}
