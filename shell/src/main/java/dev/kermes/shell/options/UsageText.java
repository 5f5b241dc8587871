package dev.kermes.shell.options;

import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** A program's options as a picocli model, which lays out the help text. */
public final class UsageText {
    private UsageText() {}

    /** Each status is as {@code 0:All went well.} */
    public static CommandSpec model(
            String synopsis, String description, List<CliOption> options, String examples, String... statuses) {
        CommandSpec command = CommandSpec.create().name(synopsis.substring(0, synopsis.indexOf(' ')));
        command.parser().separator(" ");
        command.usageMessage()
                .customSynopsis(synopsis)
                .description(description, "")
                .sortOptions(false)
                .width(100)
                .longOptionsMaxWidth(30)
                .exitCodeListHeading("%nExit status:%n")
                .exitCodeList(UsageMessageSpec.keyValuesMap(statuses))
                .footerHeading("%nExamples:%n")
                .footer(examples.indent(2).lines().toArray(String[]::new));
        for (CliOption option : options) {
            OptionSpec.Builder spec = OptionSpec.builder(option.names()).description(option.help());
            if (option.takesValue()) {
                String usage = option.usage();
                spec.type(String.class)
                        .arity(option.valueIsOptional() ? "0..1" : "1")
                        .paramLabel(usage.substring(usage.indexOf('<'), usage.indexOf('>') + 1));
            }
            command.addOption(spec.build());
        }
        return command;
    }

    public static String text(CommandSpec model) {
        // Picocli has one separator for all values, but an optional one needs its equals sign.
        return new CommandLine(model).getUsageMessage(Ansi.OFF).replace(" [<", "[=<");
    }
}
