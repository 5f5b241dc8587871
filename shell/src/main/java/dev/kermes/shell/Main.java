package dev.kermes.shell;

import dev.kermes.protocol.Version;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.client.Targets;
import dev.kermes.shell.options.Arguments;
import dev.kermes.shell.options.CommonOption;
import dev.kermes.shell.options.ShellOption;
import dev.kermes.shell.options.Usage;
import dev.kermes.shell.pipe.Pipe;
import dev.kermes.shell.prompt.Prompt;
import dev.kermes.shell.script.Interpreter;
import dev.kermes.shell.script.OneCommand;
import dev.kermes.shell.script.Script;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;

/** kermes-cli. */
public final class Main extends Program {
    public static void main(String[] arguments) throws InterruptedException {
        new Main().runAndExit(arguments);
    }

    public static CommandSpec model() {
        return Usage.model(
                "kermes-cli [OPTION...] [COMMAND [ARGUMENT...]]",
                "A shell for Kermes, Redis and Valkey. Without a command it reads commands from standard input, "
                        + "with a prompt if that is a terminal.",
                CommonOption.and(ShellOption.values()),
                "  kermes-cli -n 2 GET greeting",
                "  kermes-cli -x SET photo < photo.jpg",
                "  kermes-cli --pipe < commands.txt",
                "  kermes-cli --scan --pattern 'session:*'",
                "  kermes-cli --eval move.lua from to , 10");
    }

    @Override
    protected int run(List<String> given) throws IOException, InterruptedException {
        Arguments arguments = new Arguments(
                given.equals(List.of("-h")) ? List.of("--help") : given, CommonOption.and(ShellOption.values()));
        if (arguments.has(CommonOption.HELP)) {
            stdio.out().write(Usage.text(model()));
            return 0;
        }
        if (arguments.has(CommonOption.VERSION)) {
            stdio.out().line("kermes-cli " + Version.KERMES);
            return 0;
        }
        Target target = Targets.from(arguments, stdio);
        if (arguments.has(ShellOption.PIPE)) {
            return Pipe.run(target, arguments.durationNs(ShellOption.PIPE_TIMEOUT, 30_000_000_000L), stdio);
        }
        if (!arguments.words().isEmpty() || arguments.has(ShellOption.EVAL)) {
            return OneCommand.run(arguments, new Interpreter(arguments, target, stdio, false), stdio);
        }
        if (stdio.inIsTerminal()) {
            return Prompt.run(arguments, target, stdio);
        }
        long batchSize = arguments.has(ShellOption.PIPELINE)
                ? arguments.integer(ShellOption.PIPELINE, 1000, 1, Integer.MAX_VALUE)
                : 1;
        return new Script(new Interpreter(arguments, target, stdio, false), stdio.in(), (int) batchSize).run();
    }
}
