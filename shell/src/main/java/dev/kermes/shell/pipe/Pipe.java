package dev.kermes.shell.pipe;

import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.Connection;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.StatusLine;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.io.Threads;
import java.io.IOException;
import java.util.Locale;

/** Loads standard input into a server as fast as it will take it, in constant memory. */
public final class Pipe {
    private static final long TICK_NS = 200_000_000;

    private final Stdio stdio;
    private final StatusLine status;
    private final Receiver receiver;
    private final Sender sender;
    private long failures;

    /** A timeout of 0 is none. */
    public static int run(Target target, long timeoutNs, Stdio stdio) throws IOException, InterruptedException {
        try (Connection connection = target.open()) {
            return new Pipe(connection, target, timeoutNs, stdio).run();
        }
    }

    private Pipe(Connection connection, Target target, long timeoutNs, Stdio stdio) {
        this.stdio = stdio;
        this.status = new StatusLine(stdio);
        this.receiver = new Receiver(connection, timeoutNs, status::warn);
        this.sender = new Sender(connection, target, receiver);
    }

    private int run() throws InterruptedException {
        Threads.start("receiver", receiver);
        Threads.start("progress", this::showProgress);
        String failure = "";
        try {
            transfer();
            status.close();
            stdio.out().line("All data transferred. Waiting for the last reply...");
        } catch (Failure e) {
            failure = e.line();
        }
        try {
            sender.flush();
            receiver.finish();
            report(failure);
            if (failure.isEmpty()) {
                stdio.out().line("Last reply received from server.");
            }
        } catch (Failure e) {
            report(e.line());
        }
        status.close();
        long errors = receiver.errors() + failures;
        stdio.out().line("errors: " + errors + ", replies: " + receiver.replies());
        return errors == 0 ? 0 : 1;
    }

    private void transfer() throws InterruptedException {
        Source source = new Source(stdio.in());
        while (source.fill()) {
            for (Request command = source.next(); command != null; command = source.next()) {
                sender.send(command, source.place());
            }
            sender.flush();
        }
        sender.onEndOfInput();
    }

    private void report(String failure) {
        if (!failure.isEmpty()) {
            failures++;
            status.warn(failure);
        }
    }

    private void showProgress() {
        long startNs = System.nanoTime();
        while (status.isShown()) {
            Threads.sleep(TICK_NS);
            long replies = receiver.replies();
            status.show(String.format(
                    Locale.ROOT,
                    "%,d replies, %,d errors, %,.0f a second",
                    replies,
                    receiver.errors(),
                    replies * 1e9 / (double) (System.nanoTime() - startNs)));
        }
    }
}
