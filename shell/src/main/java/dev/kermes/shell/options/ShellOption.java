package dev.kermes.shell.options;

/** The options of kermes-cli, beside the {@link CommonOption}s. */
public enum ShellOption implements Option {
    RESP2("-2", "Speak RESP2. This is the default, except for JSON."),
    RESP3("-3", "Speak RESP3."),
    CLUSTER("-c", "Follow a cluster's MOVED and ASK redirects."),
    REPEAT("-r <count>", "Run the command this many times; -1 is for ever."),
    INTERVAL("-i <seconds>", "The pause between commands, or the time that one report covers."),
    LAST_FROM_INPUT("-x", "Read the last argument from standard input."),
    TAG_FROM_INPUT("-X <tag>", "Read the argument spelled <tag> from standard input."),
    QUOTED_INPUT("--quoted-input", "Decode quotes and escapes in the arguments."),
    STOP_ON_ERROR("-e", "Stop at the first error reply, with status 1."),
    RAW("--raw", "Print replies bare. This is the default unless output is a terminal."),
    NO_RAW("--no-raw", "Print replies with types, quotes and numbering."),
    CSV("--csv", "Print each reply as a line of CSV."),
    JSON("--json", "Print each reply as a line of JSON."),
    QUOTED_JSON("--quoted-json", "As --json, with strings escaped to ASCII."),
    ITEM_DELIMITER("-d <text>", "What separates the items of a raw reply. Default: a line feed."),
    REPLY_DELIMITER("-D <text>", "What follows a raw reply. Default: a line feed."),
    SHOW_PUSHES("--show-pushes <yes|no>", "Print RESP3 pushes, such as invalidations. Default: on a terminal."),
    VERBOSE("--verbose", "Accepted for redis-cli's sake; it changes nothing."),
    EVAL("--eval <file>", "Run a Lua script. A lone comma separates its keys from its arguments."),
    PIPELINE("--pipeline[=<count>]", "Send input's commands in batches, and print every reply. Default: 1000."),
    PIPE("--pipe", "Load RESP or command lines from standard input, and report only errors."),
    PIPE_TIMEOUT("--pipe-timeout <seconds>", "How long --pipe waits for a reply. Default: 30; 0 is for ever."),
    SCAN("--scan", "List keys, with SCAN."),
    BIG_KEYS("--bigkeys", "Find the keys with the most items."),
    MEMORY_KEYS("--memkeys", "Find the keys that use the most memory."),
    MEMORY_SAMPLES("--memkeys-samples <count>", "As --memkeys, sampling this many items of a key; 0 is all."),
    HOT_KEYS("--hotkeys", "Find the most used keys. It needs an LFU maxmemory-policy."),
    PATTERN("--pattern <glob>", "Scan only the keys that match."),
    QUOTED_PATTERN("--quoted-pattern <glob>", "As --pattern, with quotes and escapes decoded."),
    COUNT("--count <count>", "How many keys each SCAN looks at. Default: 100."),
    STAT("--stat", "Print a line of the server's figures at each interval."),
    RDB("--rdb <file>", "Save a snapshot of the server; - is standard output."),
    FUNCTIONS_RDB("--functions-rdb <file>", "As --rdb, with the functions and no keys."),
    REPLICA("--replica", "Print the writes that the server sends to its replicas, as CSV."),
    LATENCY("--latency", "Measure the server's latency. See kermes-latency."),
    LATENCY_HISTORY("--latency-history", "As --latency, for each interval. Default: 15 seconds."),
    LATENCY_SPECTRUM("--latency-dist", "As --latency, drawn as a spectrum."),
    INTRINSIC_LATENCY("--intrinsic-latency <seconds>", "Measure this machine's own stalls.");

    private final String usage;
    private final String help;

    ShellOption(String usage, String help) {
        this.usage = usage;
        this.help = help;
    }

    @Override
    public String usage() {
        return usage;
    }

    @Override
    public String help() {
        return help;
    }
}
