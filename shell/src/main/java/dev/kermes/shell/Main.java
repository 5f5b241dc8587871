package dev.kermes.shell;

import dev.kermes.shell.client.Target;
import dev.kermes.shell.client.TargetOptions;
import dev.kermes.shell.cluster.ClusterTool;
import dev.kermes.shell.format.RecordWriter;
import dev.kermes.shell.inspect.BigKeys;
import dev.kermes.shell.inspect.HotKeys;
import dev.kermes.shell.inspect.KeyList;
import dev.kermes.shell.inspect.ServerScope;
import dev.kermes.shell.inspect.SnapshotModes;
import dev.kermes.shell.inspect.Stat;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.latency.ShellLatency;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.CliOption;
import dev.kermes.shell.options.ClientProgram;
import dev.kermes.shell.options.CommonOption;
import dev.kermes.shell.options.ShellOption;
import dev.kermes.shell.options.UsageText;
import dev.kermes.shell.pipe.Pipe;
import dev.kermes.shell.prompt.Prompt;
import dev.kermes.shell.script.OneCommand;
import dev.kermes.shell.script.ShellInterpreter;
import dev.kermes.shell.script.StdinScript;
import java.io.IOException;
import java.util.Objects;
import picocli.CommandLine.Model.CommandSpec;

/** kermes-cli. */
public final class Main extends ClientProgram {
    Main(Stdio stdio) {
        super("kermes-cli", CommonOption.and(ShellOption.values()), stdio);
    }

    public static void main(String[] arguments) throws InterruptedException {
        new Main(Stdio.ofProcess()).runAndExit(arguments);
    }

    public static CommandSpec usage() {
        return UsageText.model(
                "kermes-cli [OPTION...] [COMMAND [ARGUMENT...]]",
                "A shell for Kermes, Redis and Valkey. Without a command it reads commands from standard input, "
                        + "with a prompt if that is a terminal.",
                CommonOption.and(ShellOption.values()),
                """
                # Run one command, in database 2
                kermes-cli -n 2 GET greeting
                # Store a file as a value
                kermes-cli -x SET photo < photo.jpg
                # Load many commands, and see only the errors
                kermes-cli --pipe < commands.txt
                # List some keys, without blocking the server
                kermes-cli --scan --pattern 'session:*'
                # Save all keys of a cluster in one file
                kermes-cli -c -h 10.0.0.1 --rdb backup.rdb
                # Run a script with two keys and one argument
                kermes-cli --eval move.lua from to , 10
                # Spread a cluster's slots over its primaries, new ones included
                kermes-cli --cluster rebalance 10.0.0.1:6379 --cluster-use-empty-masters
                """,
                "0:Every command was answered. Without -e, an error reply is an answer.",
                "1:A bad option, no server, a line that cannot be read, a command lost or not sent, output that cannot be written, "
                        + "an error reply under -e or --pipe, or a cluster with a fault.",
                "130:Ctrl-C stopped a reshard or rebalance.",
                "141:The reader of the output left, as head does.");
    }

    @Override
    protected CommandSpec model() {
        return usage();
    }

    @Override
    protected int run(CliArguments arguments) throws IOException, InterruptedException {
        CliOption mode = arguments.oneOf(
                ShellOption.PIPE,
                ShellOption.PIPELINE,
                ShellOption.EVAL,
                ShellOption.SCAN,
                ShellOption.BIG_KEYS,
                arguments.has(ShellOption.MEMORY_SAMPLES) ? ShellOption.MEMORY_SAMPLES : ShellOption.MEMORY_KEYS,
                ShellOption.HOT_KEYS,
                ShellOption.STAT,
                ShellOption.RDB,
                ShellOption.FUNCTIONS_RDB,
                ShellOption.REPLICA,
                Objects.requireNonNullElse(
                        arguments.last(ShellOption.LATENCY_HISTORY, ShellOption.LATENCY_SPECTRUM), ShellOption.LATENCY),
                ShellOption.INTRINSIC_LATENCY,
                ShellOption.CLUSTER_ACTION);
        boolean hasCommand = !arguments.words().isEmpty();
        if (mode != null && mode != ShellOption.EVAL && mode != ShellOption.CLUSTER_ACTION && hasCommand) {
            throw new Failure(mode.label() + " takes no command, but '"
                    + arguments.words().get(0) + "' follows it.");
        }
        Target target = TargetOptions.from(arguments, stdio);
        if (mode == ShellOption.CLUSTER_ACTION) {
            return new ClusterTool(arguments, target, stdio).run();
        }
        if (mode == ShellOption.EVAL || hasCommand) {
            return OneCommand.run(arguments, new ShellInterpreter(arguments, target, stdio), stdio);
        }
        if (mode == null && stdio.inIsTerminal()) {
            return Prompt.run(arguments, target, stdio);
        }
        if (mode == null || mode == ShellOption.PIPELINE) {
            long batchSize = mode == null ? 1 : arguments.integer(mode, 1000, 1, Integer.MAX_VALUE);
            return new StdinScript(new ShellInterpreter(arguments, target, stdio), stdio.in(), (int) batchSize).run();
        }
        if (mode == ShellOption.RDB || mode == ShellOption.FUNCTIONS_RDB || mode == ShellOption.LATENCY_SPECTRUM) {
            RecordWriter.refuse(mode.label(), arguments, stdio.out());
        }
        return switch ((ShellOption) mode) {
            case PIPE -> Pipe.run(arguments, target, stdio);
            case LATENCY, LATENCY_HISTORY, LATENCY_SPECTRUM, INTRINSIC_LATENCY ->
                ShellLatency.run(mode, arguments, target, stdio);
            default -> inspect((ShellOption) mode, arguments, ServerScope.of(mode, arguments, target, stdio));
        };
    }

    private int inspect(ShellOption mode, CliArguments arguments, ServerScope scope)
            throws IOException, InterruptedException {
        switch (mode) {
            case SCAN -> KeyList.print(scope, arguments, stdio.out());
            case HOT_KEYS -> new HotKeys(arguments, stdio.out()).run(scope);
            case STAT -> new Stat(arguments, stdio).run(scope);
            case RDB, FUNCTIONS_RDB ->
                new SnapshotModes(scope, stdio).save(arguments.text(mode, ""), mode == ShellOption.FUNCTIONS_RDB);
            case REPLICA -> new SnapshotModes(scope, stdio).follow(arguments);
            default -> new BigKeys(arguments, stdio.out()).run(scope);
        }
        return 0;
    }
}
