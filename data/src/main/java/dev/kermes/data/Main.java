package dev.kermes.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.data.copy.Copy;
import dev.kermes.data.diff.Diff;
import dev.kermes.data.job.Dialect;
import dev.kermes.data.job.Format;
import dev.kermes.data.job.Job;
import dev.kermes.data.job.KeyFilter;
import dev.kermes.data.job.Place;
import dev.kermes.data.live.LinkOptions;
import dev.kermes.data.report.Report;
import dev.kermes.data.source.CsvOptions;
import dev.kermes.data.source.Sources;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.StandardStreams;
import dev.kermes.protocol.Version;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.repair.Streams;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.SafeText;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jline.utils.Signals;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** kermes-data. */
@Command(
        name = "kermes-data",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        usageHelpWidth = 100,
        customSynopsis = {
            "kermes-data report [OPTION...] SOURCE",
            "       kermes-data copy [OPTION...] SOURCE TARGET",
            "       kermes-data diff [OPTION...] A B",
            "       kermes-data shell [OPTION...] FILE"
        },
        description = {
            "Shows what fills a data set, copies it anywhere, compares two, and opens a read-only shell on a backup.",
            "A place is the redis:// or rediss:// URI of a server or a cluster; a file ending in .rdb, .aof, .jsonl,"
                    + " .csv or .resp, which may go on with .gz or .zst; the folder of an AOF; or - for a standard stream.",
            ""
        },
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:All was reported or copied, or the two sides are the same.",
            "1:A key or a function did not arrive, or the two sides differ.",
            "2:Trouble, such as a bad option, a damaged source, a lost server or a full disk.",
            "130:Ctrl-C cut it short."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  # See which prefixes take the memory, and save a page with a treemap",
            "  kermes-data report dump.rdb --html report.html",
            "  # Restore one prefix from a backup",
            "  kermes-data copy backup.rdb.gz redis://localhost --match 'user:*' --replace",
            "  # Load a table as hashes",
            "  kermes-data copy users.csv redis://localhost --key 'user:{id}'",
            "  # Move to another server, and keep it up to date until Ctrl-C",
            "  kermes-data copy redis://old redis://new --follow",
            "  # Prove that the copy is right",
            "  kermes-data diff redis://old redis://new",
            "  # Query a backup",
            "  kermes-data shell backup.rdb"
        })
public final class Main implements Callable<Integer> {
    public static final List<String> VERBS = List.of("report", "copy", "diff", "shell");

    private static final int INCOMPLETE = 1;
    private static final int TROUBLE = 2;
    private static final String FORMATS = "rdb|aof|jsonl|csv|resp";
    private static final String SOURCE_PASSWORD = "KERMES_SOURCE_AUTH";
    private static final String TARGET_PASSWORD = "KERMES_TARGET_AUTH";

    /** An option's description may begin with the verbs that take it. */
    private static final Pattern ONLY_FOR = Pattern.compile("([a-z, ]+): .*");

    @Parameters(hidden = true)
    private List<String> words = new ArrayList<>();

    @Option(
            names = "--match",
            paramLabel = "pattern",
            description = "Only the keys that match, as in SCAN. May be repeated.")
    private List<String> patterns = new ArrayList<>();

    @Option(names = "--type", paramLabel = "type", description = "Only the keys of this type. May be repeated.")
    private List<String> types = new ArrayList<>();

    @Option(names = "--db", paramLabel = "number", description = "Only the keys of this database. May be repeated.")
    private List<Integer> databases = new ArrayList<>();

    @Option(
            names = "--keys-only",
            description = "Leave out functions and the aux data of modules, as --match and --type do.")
    private boolean keysOnly;

    @Option(names = "--from", paramLabel = FORMATS, description = "The format of a source whose name does not tell.")
    private @Nullable Format from;

    @Option(
            names = "--key",
            paramLabel = "template",
            description = "Make each row of a CSV source a hash with a name such as 'user:{id}'.")
    private @Nullable String template;

    @Option(
            names = "--encoding",
            paramLabel = "name",
            description = "That of a CSV source without a byte order mark. Default: UTF-8.")
    private Charset encoding = UTF_8;

    @Option(names = "--scan", description = "Read a server with SCAN, and spare it a full copy.")
    private boolean scans;

    @Option(
            names = "--to",
            paramLabel = FORMATS,
            description = "copy: The format of a target whose name does not tell. Default for -: jsonl.")
    private @Nullable Format to;

    @Option(
            names = "--for",
            paramLabel = Dialect.CHOICES,
            description = "copy, report: The server that is to load the copy, or whose memory is estimated.")
    private @Nullable Dialect dialect;

    @Option(names = "--replace", description = "copy, report: Overwrite keys, functions and files that exist.")
    private boolean replaces;

    @Option(names = "--rate", paramLabel = "keys", description = "copy: Write at most so many keys in a second.")
    private long rate;

    @Option(names = "--follow", description = "copy: Go on with a server's changes until Ctrl-C, and show the lag.")
    private boolean follows;

    @Option(
            names = "--tolerance",
            paramLabel = "ms",
            description = "diff: How far apart the deadlines of a key may be. Default: 0.")
    private long toleranceMs;

    @Option(names = "--html", paramLabel = "file", description = "report: Also write a page with a treemap.")
    private @Nullable String page;

    @Option(
            names = "--top",
            paramLabel = "count",
            description = "report: How many prefixes of a level, and large keys, to show. Default: 10.")
    private int top = 10;

    @Option(
            names = "--separators",
            paramLabel = "characters",
            description = "report: What ends a prefix. Default: any of :/|#")
    private String separators = ":/|#";

    @Option(names = "--json", description = "copy, diff, report: Print the result as JSON.")
    private boolean json;

    @Option(
            names = "--timeout",
            paramLabel = "seconds",
            description = "Give up on a server that is silent for so long. Default: 60.")
    private int timeoutSeconds = 60;

    @Option(
            names = "--cacert",
            paramLabel = "file",
            description = "Trust these PEM certificates in place of the system's.")
    private @Nullable String authorities;

    @Option(names = "--tls-cert", paramLabel = "file", description = "The client's certificate, in PEM.")
    private @Nullable String certificate;

    @Option(names = "--tls-key", paramLabel = "file", description = "The client's private key, in PEM.")
    private @Nullable String privateKey;

    @Option(names = "--insecure", description = "Accept any certificate.")
    private boolean insecure;

    private final Job job;
    private List<String> arguments = List.of();
    private List<OptionSpec> given = List.of();

    Main(Job job) {
        this.job = job;
    }

    public static void main(String[] arguments) {
        Job job = new Job(Streams.standard(), StandardStreams.isTerminal(1), System.getenv());
        if (List.of(arguments).contains("copy")) {
            Map.of("INT", Job.INTERRUPTED, "TERM", 128 + 15)
                    .forEach((signal, status) -> Signals.register(signal, () -> {
                        if (!job.stop()) {
                            System.exit(status);
                        }
                    }));
        }
        System.exit(new Main(job).run(arguments));
    }

    /** Returns the exit status. */
    int run(String... line) {
        arguments = List.of(line);
        CommandLine parser = new CommandLine(this);
        parser.getCommandSpec().version("kermes-data " + Version.KERMES);
        return parser.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOut(new PrintWriter(job.streams().out(), true, UTF_8))
                .setParameterExceptionHandler((e, ignored) -> complain(e.getMessage() + " (see --help)"))
                .setExecutionStrategy(parsed -> {
                    given = parsed.matchedOptions();
                    return new CommandLine.RunLast().execute(parsed);
                })
                .setExitCodeExceptionMapper(bug -> TROUBLE)
                .execute(line);
    }

    @Override
    public Integer call() {
        try {
            return runVerb(checkedVerb());
        } catch (InterruptedIOException | InterruptedException e) {
            complain("interrupted");
            return Job.INTERRUPTED;
        } catch (IOException e) {
            return complain(DataFiles.describe(e));
        } catch (Failure e) {
            return complain(SafeText.printable(Slice.of(e.line())));
        } catch (InvalidPathException e) {
            return complain(Failure.reason(e));
        } catch (OutOfMemoryError e) {
            return complain("a value does not fit in memory; allow more with KERMES_JAVA_OPTS=-Xmx4g");
        } finally {
            job.eraseProgress();
        }
    }

    private String checkedVerb() throws IOException {
        String verb = words.isEmpty() ? "" : words.get(0);
        require(VERBS.contains(verb), "the first word must be report, copy, diff or shell (see --help)");
        boolean takesTwo = verb.equals("copy") || verb.equals("diff");
        require(
                words.size() == (takesTwo ? 3 : 2),
                verb + " takes " + (takesTwo ? "two places" : "one place") + " (see --help)");
        for (OptionSpec option : given) {
            Matcher verbs = ONLY_FOR.matcher(option.description()[0]);
            require(!verbs.matches() || verbs.group(1).contains(verb), verb + " does not take " + option.longestName());
        }
        require(rate >= 0 && toleranceMs >= 0, "--rate and --tolerance cannot be negative");
        require(top > 0 && timeoutSeconds > 0, "--top and --timeout must be at least 1");
        require(!follows || (!scans && types.isEmpty()), "--follow goes with neither --scan nor --type");
        require((certificate == null) == (privateKey == null), "--tls-cert and --tls-key must be given together");
        return verb;
    }

    private int runVerb(String verb) throws IOException, InterruptedException {
        Sources sources = new Sources(
                KeyFilter.of(patterns, types, databases, keysOnly),
                linkOptions(),
                scans,
                new CsvOptions(template, encoding),
                job);
        Place source = source(words.get(1), SOURCE_PASSWORD);
        require(
                source.database() == Place.NO_DATABASE || databases.isEmpty() || verb.equals("diff"),
                "the source's URI names a database, so --db cannot");
        switch (verb) {
            case "copy" -> {
                Place target = new Place(words.get(2), to, TARGET_PASSWORD);
                Copy.Options options = new Copy.Options(dialect, replaces, rate, follows, json);
                return new Copy(source, target, sources, options, job).run() ? 0 : INCOMPLETE;
            }
            case "diff" -> {
                boolean same =
                        new Diff(source, source(words.get(2), TARGET_PASSWORD), sources, json, toleranceMs, job).run();
                return job.problems() > 0 ? TROUBLE : same ? 0 : INCOMPLETE;
            }
            case "report" -> {
                Place html = page == null ? null : new Place(page, null, "");
                Report.run(source, sources, new Report.Options(separators, top, dialect, json, html, replaces), job);
            }
            default -> BackupShell.run(source, sources, job);
        }
        return job.problems() > 0 ? TROUBLE : 0;
    }

    /** Of two sources, --from speaks only of one whose name does not. */
    private Place source(String text, String passwordVariable) {
        Place named = new Place(text, null, passwordVariable);
        return words.get(0).equals("diff") && named.format() != null ? named : new Place(text, from, passwordVariable);
    }

    private LinkOptions linkOptions() {
        List<String> tls = new ArrayList<>();
        if (authorities != null) {
            tls.addAll(List.of("--cacert", authorities));
        }
        if (certificate != null && privateKey != null) {
            tls.addAll(List.of("--cert", certificate, "--key", privateKey));
        }
        if (insecure) {
            tls.add("--insecure");
        }
        return new LinkOptions(tls, timeoutSeconds);
    }

    private static void require(boolean holds, String complaint) throws IOException {
        if (!holds) {
            throw new IOException(complaint);
        }
    }

    /** A message may quote an argument, and that may be a URI with a password. */
    private int complain(String message) {
        String safe = message;
        for (String argument : arguments) {
            safe = safe.replace(argument, Place.withoutPassword(argument));
        }
        job.warn("kermes-data: " + safe);
        return TROUBLE;
    }
}
