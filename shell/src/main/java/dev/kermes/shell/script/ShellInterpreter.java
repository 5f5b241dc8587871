package dev.kermes.shell.script;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.CommandKind;
import dev.kermes.shell.client.InputLine;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.ShellSession;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.client.TargetOptions;
import dev.kermes.shell.format.Printer;
import dev.kermes.shell.format.ReplyFormat;
import dev.kermes.shell.help.HelpText;
import dev.kermes.shell.help.Manual;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.io.Threads;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.CliOption;
import dev.kermes.shell.options.ShellOption;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs commands in a session and prints what comes of them, whether they are arguments, a script's or typed. */
public final class ShellInterpreter {
    private final Printer printer;
    private final ShellSession session;
    private final long intervalNs;
    private @Nullable Manual manual;

    /** For a script or the arguments. */
    public ShellInterpreter(CliArguments arguments, Target target, Stdio stdio) {
        this(arguments, target, stdio, null);
    }

    /** A prompt, which has a person at it, shares its manual. Otherwise one is loaded only to show help. */
    public ShellInterpreter(CliArguments arguments, Target target, Stdio stdio, @Nullable Manual manual) {
        boolean interactive = manual != null;
        this.manual = manual;
        CliOption format = ReplyFormat.chosen(arguments, stdio.out());
        CliOption protocol = arguments.oneOf(ShellOption.RESP2, ShellOption.RESP3);
        boolean resp3 = protocol == null
                ? format == ShellOption.JSON || format == ShellOption.QUOTED_JSON
                : protocol == ShellOption.RESP3;
        printer = new Printer(arguments, stdio, !interactive && arguments.has(ShellOption.STOP_ON_ERROR));
        session = new ShellSession(target, resp3, arguments.has(ShellOption.CLUSTER), interactive, printer);
        intervalNs = arguments.durationNs(ShellOption.INTERVAL, 0);
    }

    public Printer printer() {
        return printer;
    }

    public ShellSession session() {
        return session;
    }

    public static boolean isQuit(Request command) {
        return command.argument(0).is("QUIT") || command.argument(0).is("EXIT");
    }

    /** Whether the command is for the shell, not for the server. */
    public static boolean isLocal(Request command) {
        Slice name = command.argument(0);
        return isQuit(command)
                || isHelp(command)
                || (name.is("CONNECT") && command.count() == 3)
                || (name.is("CLEAR") && command.count() == 1)
                || name.is(":SET");
    }

    static boolean isHelp(Request command) {
        return command.argument(0).is("HELP") || command.argument(0).is("?");
    }

    /**
     * Reports a line with bad quotes or a bad repeat count, and holds back what depends on it.
     *
     * @param number its number in a script, or 0 if it was typed
     */
    public void reject(Slice text, long number) {
        String where = number == 0 ? "" : " on line " + number;
        printer.onFailure(
                InputLine.parse(text) == null
                        ? "Invalid argument(s)" + where + ": check its quotes."
                        : "Invalid repeat count" + where + ": it must be 1 or more.");
        session.skip(
                CommandKind.of(InputLine.guess(text)),
                (number == 0 ? "an earlier line" : "line " + number) + " could not be read.");
    }

    /** Runs a valid line that is neither blank nor a {@link #isQuit}, and returns its last reply, if it had one. */
    public @Nullable Reply execute(InputLine line) throws IOException {
        Request command = line.command();
        if (!isLocal(command)) {
            return repeat(command, line.repeat());
        } else if (isHelp(command)) {
            help(command);
        } else if (command.argument(0).is("CONNECT")) {
            session.connect(command.argument(1).toString(), (int)
                    CliArguments.integer("The port", Requests.word(command, 2), 1, TargetOptions.MAX_PORT));
        }
        return null;
    }

    /** Runs a command some times, or for ever if that is negative. An interrupt of the thread ends it. */
    @Nullable
    Reply repeat(Request command, long times) throws IOException {
        Reply reply = null;
        for (long done = 0; done != times && !printer.mustStop(); done++) {
            if (done > 0) {
                Threads.sleep(intervalNs);
            }
            if (Thread.currentThread().isInterrupted()) {
                break;
            }
            reply = session.run(command);
        }
        return reply;
    }

    void help(Request command) {
        if (manual == null) {
            manual = new Manual();
        }
        manual.learnFrom(session.target());
        List<String> topic = IntStream.range(1, command.count())
                .mapToObj(i -> Requests.word(command, i))
                .toList();
        printer.note(HelpText.on(topic, manual));
    }

    long intervalNs() {
        return intervalNs;
    }
}
