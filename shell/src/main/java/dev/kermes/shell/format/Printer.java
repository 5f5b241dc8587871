package dev.kermes.shell.format;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.ServerEndpoint;
import dev.kermes.shell.client.SessionListener;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.io.SafeText;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.ShellOption;
import java.util.List;
import java.util.Set;

/** Prints what a session hears, as the options say. Any thread may call it. */
public final class Printer implements SessionListener {
    /** The commands that answer with a page of text, which RESP2 cannot tell from a value. */
    private static final Set<String> PAGES = Set.of(
            "CLIENT INFO",
            "CLIENT LIST",
            "CLUSTER INFO",
            "CLUSTER NODES",
            "DEBUG CLIENT-EVICTION",
            "DEBUG HTSTATS",
            "DEBUG HTSTATS-KEY",
            "LATENCY DOCTOR",
            "LATENCY GRAPH",
            "MEMORY DOCTOR",
            "MEMORY MALLOC-STATS",
            "PROXY INFO");

    private final Stdio stdio;
    private final OutputWriter out;
    private final ReplyFormat format;
    private final boolean showsPushes;
    private final boolean showsRedirects;
    private final boolean stopsOnError;
    private boolean failed;
    private String lastWarning = "";

    /** With {@code stopsOnError}, an error reply goes to standard error and counts as a failure. */
    public Printer(CliArguments arguments, Stdio stdio, boolean stopsOnError) {
        this.stdio = stdio;
        this.out = stdio.out();
        this.format = ReplyFormat.of(arguments, out);
        this.stopsOnError = stopsOnError;
        Slice pushes = Slice.of(arguments.text(ShellOption.SHOW_PUSHES, out.isTerminal() ? "Y" : "N"));
        this.showsPushes = pushes.is("Y") || pushes.is("YES");
        if (!showsPushes && !pushes.is("N") && !pushes.is("NO")) {
            throw new Failure("--show-pushes takes yes or no, not '" + pushes + "'.");
        }
        this.showsRedirects = arguments.words().isEmpty() && !arguments.has(ShellOption.EVAL);
    }

    /** The exit status so far. */
    public synchronized int status() {
        return failed ? 1 : 0;
    }

    /** Whether no more commands should be sent. */
    public synchronized boolean mustStop() {
        return failed && stopsOnError;
    }

    public boolean isForPeople() {
        return format instanceof HumanFormat;
    }

    /** Reports a command that did not run, or may not have. */
    public synchronized void onFailure(String line) {
        onFailure(line, "");
    }

    /** The same, with its place in a script, which can have a million lines held back for one reason. */
    public synchronized void onFailure(String reason, String place) {
        failed = true;
        if (stdio.inIsTerminal() || !reason.equals(lastWarning)) {
            onWarning(reason + place);
            lastWarning = reason;
        }
    }

    /** Reports arguments that are no command: among the replies, as redis-cli does, unless a parser reads those. */
    public synchronized void onInvalid(String line) {
        if (stopsOnError || isForParsers()) {
            onFailure(line);
        } else {
            note(line);
        }
    }

    /** Prints a line of the shell's own among the replies. */
    public synchronized void note(String line) {
        if (isForParsers()) {
            format.print(new Reply(Reply.Type.STRING, SafeText.encode(line), List.of()), out);
            out.flush();
        } else {
            out.line(line);
        }
    }

    @Override
    public synchronized void onReply(Request command, Reply reply) {
        lastWarning = "";
        if (stopsOnError && reply.isError()) {
            onFailure(reply.string());
        } else if (isPage(command, reply)) {
            format.printPage(reply, out);
        } else {
            format.print(reply, out);
            if (stopsOnError && command.argument(0).is("EXEC")) {
                reply.items().stream().filter(Reply::isError).forEach(error -> onFailure(error.string()));
            }
        }
    }

    @Override
    public synchronized void onMessage(Reply message) {
        format.print(message, out);
    }

    @Override
    public synchronized void onPush(Reply push) {
        if (showsPushes) {
            format.print(push, out);
        }
    }

    @Override
    public synchronized void onRedirect(String slot, ServerEndpoint endpoint) {
        if (showsRedirects && !isForParsers()) {
            out.text(Slice.of("-> Redirected to slot [" + slot + "] located at " + endpoint + "\n"));
        }
    }

    @Override
    public synchronized void onWarning(String line) {
        lastWarning = line;
        out.flush();
        stdio.warn(line);
    }

    @Override
    public synchronized void onPause() {
        out.flush();
    }

    private boolean isForParsers() {
        return format instanceof JsonFormat || format instanceof CsvFormat;
    }

    private static boolean isPage(Request command, Reply reply) {
        if (reply.type() != Reply.Type.STRING && reply.type() != Reply.Type.VERBATIM) {
            return false;
        }
        Slice name = command.argument(0);
        return name.is("INFO")
                || name.is("LOLWUT")
                || (name.length() >= "DEBUG".length()
                        && PAGES.contains(Requests.word(command, 0) + " " + Requests.word(command, 1)));
    }
}
