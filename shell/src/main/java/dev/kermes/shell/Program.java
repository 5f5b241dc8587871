package dev.kermes.shell;

import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.options.ProcessBytes;
import java.io.IOException;
import java.util.List;

/** What the programs share: how they get their arguments and streams, and how they end. */
public abstract class Program implements Thread.UncaughtExceptionHandler {
    protected final Stdio stdio = Stdio.ofProcess();

    /** Returns the exit status. Each char of an argument stands for one byte. */
    protected abstract int run(List<String> arguments) throws IOException, InterruptedException;

    protected final void runAndExit(String[] arguments) throws InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler(this);
        try {
            int status = run(ProcessBytes.arguments(arguments));
            stdio.out().flush();
            System.exit(status);
        } catch (IOException e) {
            throw new Failure(Failure.reason(e));
        }
    }

    @Override
    public final void uncaughtException(Thread thread, Throwable thrown) {
        if (thrown instanceof Failure failure) {
            if (!failure.line().isEmpty()) {
                stdio.warn(failure.line());
            }
            System.exit(failure.status());
        } else if (thrown instanceof OutOfMemoryError) {
            stdio.warn("Out of memory. Allow more with KERMES_JAVA_OPTS=-Xmx<size>.");
        } else {
            thrown.printStackTrace(); // Our bug.
        }
        System.exit(1);
    }
}
