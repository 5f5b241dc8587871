package dev.kermes.repair;

import dev.kermes.protocol.Version;
import dev.kermes.protocol.files.DataFiles;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The frame of a repair tool: its common options, its report, and its exit status. */
@Command(
        mixinStandardHelpOptions = true,
        sortOptions = false,
        exitCodeOnInvalidInput = 1,
        exitCodeListHeading = "%nExit status:%n")
public abstract class RepairTool implements Callable<Integer> {
    @Option(names = "--output", paramLabel = "OUT", description = "The file to write. It must not exist.")
    protected @Nullable Path output;

    @Option(names = "--json", description = "Report in JSON.")
    protected boolean json;

    protected final Streams streams;
    protected final ProgressBar progress;
    protected final InputFiles inputs;
    protected final RepairReport report = new RepairReport(this::print);

    private final PrintStream out;
    private String name = "";

    protected RepairTool(Streams streams) {
        this.streams = streams;
        this.progress = new ProgressBar(streams);
        this.inputs = new InputFiles(streams, progress);
        this.out = new PrintStream(streams.out(), true, Charset.defaultCharset());
    }

    /** Does the work, and returns whether it ended well. */
    protected abstract boolean work() throws IOException;

    /** Whether stdout carries data, so that the report goes to stderr. */
    protected abstract boolean printsData();

    /** Returns the exit status. */
    public final int run(String... arguments) {
        return run(FileSystems.getDefault(), arguments);
    }

    /** The same with the paths in another file system. */
    public final int run(FileSystem files, String... arguments) {
        CommandLine commandLine = new CommandLine(this).registerConverter(Path.class, files::getPath);
        name = commandLine.getCommandName();
        commandLine.getCommandSpec().version(name + " " + Version.KERMES);
        return commandLine
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOut(new PrintWriter(out, true, Charset.defaultCharset()))
                .setParameterExceptionHandler((e, ignored) -> complain(e.getMessage() + " (see --help)"))
                .execute(arguments);
    }

    @Override
    public final Integer call() throws IOException {
        int status;
        try (inputs) {
            if (output != null) {
                OutputFile.requireNew(output);
            }
            status = work() ? 0 : 1;
        } catch (RepairRefusedException e) {
            complain(DataFiles.describe(e));
            status = e.status();
        } catch (IOException e) {
            status = complain(DataFiles.describe(e));
        } catch (OutOfMemoryError e) {
            status = complain("a value does not fit in memory; allow more with KERMES_JAVA_OPTS=-Xmx4g");
        }
        progress.erase();
        if (json) {
            report.set("ok", status == 0);
            report.writeJson(reportStream());
        }
        return status;
    }

    /** The command line that runs this tool on a file. A pipe has to be fed to it again. */
    protected final String[] command(Path input, String... options) throws IOException {
        String[] words = new String[options.length + 2];
        words[0] = name;
        System.arraycopy(options, 0, words, 1, options.length);
        words[words.length - 1] = argumentFor(input);
        return words;
    }

    protected static String argumentFor(Path input) throws IOException {
        return InputFiles.isStream(input) ? "-" : input.toString().startsWith("-") ? "./" + input : input.toString();
    }

    protected final Path requireOutput(String option) throws RepairRefusedException {
        if (output == null) {
            throw new RepairRefusedException(option + " needs --output OUT");
        }
        return output;
    }

    /** Reports a committed output, and returns true. */
    protected final boolean wrote(Path target, String description) {
        report.set("output", target.toString());
        report.say("Wrote " + target + ", which " + description + ".");
        return true;
    }

    /** Asks a question. Anything but a yes, and the end of the input too, is a no. */
    protected final boolean confirm(String question) throws IOException {
        PrintStream prompt = json ? streams.err() : out;
        progress.erase();
        prompt.print(ReportText.printable(question) + " [y/N]: ");
        prompt.flush();
        StringBuilder answer = new StringBuilder();
        for (int b = streams.in().read();
                b >= 0 && b != '\n' && answer.length() < 80;
                b = streams.in().read()) {
            answer.append((char) b);
        }
        if (!streams.errIsTerminal()) {
            prompt.println(); // No terminal has echoed the end of the line.
        }
        return answer.toString().matches("(?i)\\s*y(es)?\\s*");
    }

    private PrintStream reportStream() {
        return printsData() ? streams.err() : out;
    }

    private void print(String line) {
        if (!json) {
            progress.erase();
            reportStream().println(line);
        }
    }

    private int complain(String message) {
        progress.erase();
        report.set("error", message);
        streams.err().println(name + ": " + ReportText.printable(message));
        return 1;
    }
}
