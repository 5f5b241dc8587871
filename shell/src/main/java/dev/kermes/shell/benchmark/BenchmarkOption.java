package dev.kermes.shell.benchmark;

import dev.kermes.shell.options.CliOption;
import dev.kermes.shell.options.CommonOption;
import java.util.List;

/** The options of kermes-benchmark, beside the common ones. */
enum BenchmarkOption implements CliOption {
    DATABASE("--dbnum <database>  The number of the database."),
    RESP3("-3  Speak RESP3."),
    TRACKING("--enable-tracking  Send CLIENT TRACKING ON on each connection."),
    CLUSTER("--cluster  Share the load among a cluster's primaries. A command's keys must contain {tag}."),
    CLIENTS("-c <count>  The number of connections. Default: 50."),
    PIPELINE("-P <count>  The requests that a connection sends before it awaits their replies. Default: 1."),
    KEEP_ALIVE("-k <0|1>  With 0, each batch has a new connection. Default: 1."),
    THREADS("--threads <count>  The threads that share the connections. Default: 1."),
    TIMEOUT("--timeout <seconds>  Fail if a connection waits this long for the server; 0 is never. Default: 30."),
    TESTS("-t <tests>  The tests to run, separated by commas. Default: all of " + StandardTests.NAMES + "."),
    REQUESTS("-n <count>  The requests of each test. Default: 100000."),
    DURATION("--duration <seconds>  Run each test for this long, in place of -n."),
    FILL("--fill  Use each number of -r once, in order, in place of -n."),
    WARM_UP("--warmup <seconds>  Run each test for this long before it is measured."),
    COLD("--cold  Start sooner, and leave this program's own warm-up in the figures."),
    VALUE_BYTES("-d <bytes>  The size of the tests' values. Default: 3."),
    RANGE("-r <count>  Replace each __rand_int__ with a random number of 12 digits, below this."),
    SEED("--seed <number>  Draw the same numbers as in any other run with this seed."),
    VERIFY("--verify  GET must find every key as `-t set --fill` wrote it, with the same -r and -d."),
    LAST_FROM_INPUT("-x  Read the command's last argument from standard input."),
    LOOP("-l  Repeat the tests until Ctrl-C."),
    IDLE("-I  Only open the connections, and hold them until Ctrl-C."),
    QUIET("-q  Print one line for each test."),
    CSV("--csv  Print CSV."),
    JSON("--json  Print a line of JSON for each test."),
    PRECISION("--precision <digits>  The decimal places of latencies, which are in milliseconds. Default: 3."),
    SHOW_ERRORS("-e  Accepted for old command lines. An error is always shown, and ends the run.");

    private final String description;

    BenchmarkOption(String description) {
        this.description = description;
    }

    @Override
    public String description() {
        return description;
    }

    /** All options of the program. As in redis-benchmark, -n and -t are not the shell's. */
    static List<CliOption> all() {
        List<CliOption> all = CommonOption.and(values());
        all.removeAll(List.of(CommonOption.DATABASE, CommonOption.TIMEOUT));
        return all;
    }
}
