package dev.kermes.shell;

import dev.kermes.protocol.Version;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.options.Arguments;
import dev.kermes.shell.options.CommonOption;
import dev.kermes.shell.options.Option;
import dev.kermes.shell.options.ProcessBytes;
import dev.kermes.shell.options.Usage;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;

/** What the programs share: how they get their arguments and streams, and how they end. */
public abstract class Program implements Thread.UncaughtExceptionHandler {
    protected final Stdio stdio;

    private final List<Option> options;
    private final String name;

    protected Program(String name, List<Option> options, Stdio stdio) {
        this.stdio = stdio;
        this.name = name;
        this.options = options;
    }

    /** The program as its help text describes it. */
    protected abstract CommandSpec model();

    /** Returns the exit status. */
    protected abstract int run(Arguments arguments) throws IOException, InterruptedException;

    public final Arguments parse(List<String> words) {
        return new Arguments(words, options);
    }

    protected final void runAndExit(String[] given) throws InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler(this);
        boolean asksForHelp = given.length == 1 && given[0].equals("-h");
        Arguments arguments = parse(asksForHelp ? List.of("--help") : ProcessBytes.arguments(given));
        try {
            int status = 0;
            if (arguments.has(CommonOption.HELP)) {
                stdio.out().write(Usage.text(model()));
            } else if (arguments.has(CommonOption.VERSION)) {
                stdio.out().line(name + " " + Version.KERMES);
            } else {
                status = run(arguments);
            }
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
            stdio.warn(Failure.outOfMemory(""));
        } else {
            thrown.printStackTrace(); // Our bug.
        }
        System.exit(1);
    }
}
