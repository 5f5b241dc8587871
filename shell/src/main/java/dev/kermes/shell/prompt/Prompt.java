package dev.kermes.shell.prompt;

import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.io.Text;
import dev.kermes.shell.options.Arguments;
import dev.kermes.shell.script.Interpreter;
import dev.kermes.shell.script.Line;
import java.io.IOException;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.completer.StringsCompleter;
import org.jline.terminal.Terminal;

/** The interactive shell. */
public final class Prompt {
    private Prompt() {}

    public static int run(Arguments arguments, Target target, Stdio stdio) throws IOException {
        Interpreter interpreter = new Interpreter(arguments, target, stdio, true);
        try (Terminal terminal = Terminals.open()) {
            LineReader reader = LineReaderBuilder.builder()
                    .terminal(terminal)
                    .completer(new StringsCompleter(Catalogue.standard().all().stream()
                            .filter(command -> !command.isSubcommand())
                            .map(CommandSpec::name)
                            .toList()))
                    .option(LineReader.Option.CASE_INSENSITIVE, true)
                    .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                    .build();
            while (true) {
                try {
                    Line line = Line.parse(Text.encode(reader.readLine(target.endpoint() + "> ")));
                    if (line == null) {
                        interpreter.printer().onInvalid("Invalid argument(s)");
                    } else if (!line.isBlank()) {
                        if (Interpreter.isQuit(line.command())) {
                            return 0;
                        }
                        interpreter.execute(line);
                    }
                } catch (IOException e) {
                    stdio.warn(Failure.reason(e));
                } catch (UserInterruptException e) {
                    // The half-typed line is dropped.
                } catch (EndOfFileException e) {
                    return 0;
                }
            }
        }
    }
}
