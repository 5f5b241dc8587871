package dev.kermes.shell.prompt;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.CommandKind;
import dev.kermes.shell.client.InputLine;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.ShellSession;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.format.Printer;
import dev.kermes.shell.help.Manual;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.io.SafeText;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.io.Terminals;
import dev.kermes.shell.io.Threads;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.script.ShellInterpreter;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.jline.reader.EndOfFileException;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.utils.InfoCmp;
import org.jspecify.annotations.Nullable;

/** The interactive shell. */
public final class Prompt {
    private static final long SLOW_NS = 500_000_000;

    private final Terminal terminal;
    private final Editor editor;
    private final Manual manual = new Manual();
    private final ShellInterpreter interpreter;
    private final ShellSession session;
    private final Printer printer;
    private final HistoryFilter history;

    public static int run(CliArguments arguments, Target target, Stdio stdio) throws IOException {
        try (Terminal terminal = Terminals.open()) {
            new Prompt(arguments, target, stdio, terminal).run();
            return 0;
        }
    }

    private Prompt(CliArguments arguments, Target target, Stdio real, Terminal terminal) throws IOException {
        this.terminal = terminal;
        editor = new Editor(terminal, new LineHighlighter(manual, OutputWriter.isColourWanted()));
        Stdio stdio = new Stdio(real.in(), true, above(real.out(), editor), above(real.err(), editor));
        interpreter = new ShellInterpreter(arguments, target, stdio, manual);
        session = interpreter.session();
        printer = interpreter.printer();
        editor.setCompleter(new Completions(manual, session::target));
        HistoryFile file = new HistoryFile(stdio);
        file.load().forEach(editor.getHistory()::add);
        history = new HistoryFilter(manual, editor.getHistory()::add, file::add);
    }

    private static OutputWriter above(OutputWriter real, Editor editor) {
        return real.isTerminal() ? new OutputWriter(new AbovePrompt(editor::printAbove), true) : real;
    }

    private void run() {
        // Raw between lines too: the terminal would otherwise echo a paste out of turn, and cut its long lines.
        terminal.enterRawMode();
        Thread main = Thread.currentThread();
        terminal.handle(Terminal.Signal.INT, signal -> main.interrupt());
        session.listenInBackground(loss -> {
            editor.setPrompt(PromptText.prompt(session));
            printer.onFailure(Failure.reason(loss));
        });
        connect();
        while (true) {
            try {
                Thread.interrupted();
                enter(TypedWord.lines(editor.readLine(PromptText.prompt(session))));
            } catch (UserInterruptException e) {
                if (session.isListening()) {
                    connect();
                }
            } catch (EndOfFileException e) {
                session.close(); // The JVM would wait a while for the thread that reads from it.
                return;
            }
        }
    }

    private void connect() {
        Thread.interrupted();
        try {
            session.connect();
            learnCommands();
        } catch (IOException e) {
            printer.onFailure(Failure.reason(e));
        }
    }

    private void learnCommands() {
        Threads.start("manual", () -> manual.learnFrom(session.target()));
    }

    /** Runs one typed line, or the lines of a paste for as long as they run as they were meant to. */
    private void enter(List<String> lines) {
        for (int i = 0; i < lines.size(); i++) {
            int left = lines.size() - i - 1;
            if (!enter(lines.get(i)) && left > 0) {
                printer.onFailure(
                        "The rest of the paste (" + left + (left == 1 ? " line" : " lines") + ") was not run.");
                session.skip(CommandKind.PLAIN, "a part of the paste was not run.");
                return;
            }
        }
    }

    private boolean enter(String text) {
        InputLine line = InputLine.parse(SafeText.encode(text));
        if (line != null && line.isBlank()) {
            return true;
        }
        if (line != null && ShellInterpreter.isQuit(line.command())) {
            throw new EndOfFileException();
        }
        history.onEntered(text, line != null);
        if (line == null || !line.isValid()) {
            interpreter.reject(SafeText.encode(text), 0);
            return false;
        }
        if (!PromptText.question(line.command(), session.target())
                .map(editor::confirm)
                .orElse(true)) {
            printer.onFailure("Not sent.");
            return false;
        }
        try {
            Reply reply = execute(line);
            if (reply != null && reply.isError()) {
                explain(reply, line.command(), text);
                return CommandKind.of(line.command()) == CommandKind.PLAIN;
            } else if (reply != null) {
                history.onAccepted(text);
            }
            return !Thread.interrupted();
        } catch (IOException | Failure e) {
            if (Thread.interrupted()) {
                printer.onFailure("Interrupted.");
                connect();
            } else {
                printer.onFailure(Failure.reason(e));
            }
            return false;
        }
    }

    private @Nullable Reply execute(InputLine line) throws IOException {
        Request command = line.command();
        if (command.argument(0).is(":SET")) {
            set(Requests.word(command, 1));
        } else if (command.argument(0).is("CLEAR") && ShellInterpreter.isLocal(command)) {
            terminal.puts(InfoCmp.Capability.clear_screen);
            terminal.flush();
        }
        boolean wasListening = session.isListening();
        boolean wasConnected = session.isConnected();
        long startNs = System.nanoTime();
        Reply reply = interpreter.execute(line);
        long elapsedNs = System.nanoTime() - startNs;
        if (elapsedNs >= SLOW_NS && printer.isForPeople() && reply != null) {
            printer.note(String.format(Locale.ROOT, "(%.2fs)", elapsedNs / 1e9));
        }
        if (session.isListening() && !wasListening) {
            editor.printAbove("Reading messages... (Ctrl-C stops; you can type further commands)");
        }
        if (!wasConnected
                || CommandKind.of(command) == CommandKind.LOGIN
                || command.argument(0).is("CONNECT")) {
            learnCommands();
        }
        return reply;
    }

    private void set(String preference) {
        if (preference.equals("HINTS") || preference.equals("NOHINTS")) {
            editor.setShowsHints(preference.equals("HINTS"));
        } else {
            printer.onFailure(":set takes hints or nohints.");
        }
    }

    private void explain(Reply error, Request command, String text) {
        if (error.isError("ERR unknown ") || error.isError("ERR Unknown subcommand")) {
            manual.suggest(TypedWord.command(text)).ifPresent(name -> editor.printAbove("Did you mean " + name + "?"));
        } else if (CommandKind.of(command) == CommandKind.LOGIN) {
            editor.printAbove("The connection's user has not changed.");
        }
    }
}
