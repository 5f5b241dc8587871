package dev.kermes.shell.latency;

import dev.kermes.shell.options.CliOption;

/** The options of kermes-latency, beside the common ones. */
enum LatencyOption implements CliOption {
    COMMAND("--command <line>  The command to time, quoted as in the shell. Default: PING."),
    RATE("--rate <count>  Probes a second, sent whether or not earlier ones were answered. Default: 100."),
    DURATION("--duration <seconds>  How long to run; 0 is until Ctrl-C. Default: 0 for a live view, else 10."),
    INTERVAL("-i|--interval <seconds>  The time that one row or column covers. Default: 1."),
    MAX_P99("--max-p99 <time>  Exit with status 2 if the 99th percentile is above this: 500us, 2ms or 1s."),
    INTRINSIC("--intrinsic  Time this machine's own stalls, with no server. It keeps one core busy."),
    DOCTOR("--doctor  Compare the run with the server's SLOWLOG and LATENCY data, and say what stands out."),
    CHART("--chart  Draw a live chart. This is the default on a terminal."),
    SPECTRUM("--spectrum  Draw how each interval's samples are spread."),
    TABLE("--table  Print a row for each interval."),
    CSV("--csv  Print CSV. This is the default unless output is a terminal."),
    JSON("--json  Print a line of JSON for each interval, and one for the whole run."),
    HLOG("--hlog <file>  Also write HdrHistogram's log format, in nanoseconds; - is standard output.");
    private final String description;

    LatencyOption(String description) {
        this.description = description;
    }

    @Override
    public String description() {
        return description;
    }
}
