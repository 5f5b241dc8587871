package dev.kermes.shell.inspect;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.client.Commands;
import dev.kermes.shell.client.Connection;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Threads;
import dev.kermes.shell.options.Arguments;
import dev.kermes.shell.options.ShellOption;
import dev.kermes.shell.script.OneCommand;
import java.io.IOException;
import java.util.List;

/** A walk over the keys that the options ask for. */
final class KeyScan {
    private final Connection connection;
    private final String pattern;
    private final String count;
    private final long pauseNs;
    private final int stepsPerPause;
    private String cursor = "0";
    private long steps;

    KeyScan(Connection connection, Arguments arguments, int stepsPerPause) {
        String glob = arguments.last(ShellOption.PATTERN, ShellOption.QUOTED_PATTERN) == ShellOption.QUOTED_PATTERN
                ? OneCommand.unquote(arguments.text(ShellOption.QUOTED_PATTERN, ""))
                : arguments.text(ShellOption.PATTERN, "*");
        if (glob == null) {
            throw new Failure("--quoted-pattern must be one word, with its quotes closed.");
        }
        this.connection = connection;
        this.pattern = glob;
        this.count = Long.toString(arguments.integer(ShellOption.COUNT, 100, 1, Integer.MAX_VALUE));
        this.pauseNs = arguments.durationNs(ShellOption.INTERVAL, 0);
        this.stepsPerPause = stepsPerPause;
    }

    boolean hasMore() {
        return steps == 0 || !cursor.equals("0");
    }

    List<Reply> next() throws IOException {
        if (steps > 0 && steps % stepsPerPause == 0) {
            Threads.sleep(pauseNs);
        }
        steps++;
        Reply step = connection.require(Commands.of("SCAN", cursor, "MATCH", pattern, "COUNT", count));
        if (step.items().size() != 2) {
            throw new Failure("The reply to SCAN is not a cursor and a list of keys.");
        }
        cursor = step.item(0).string();
        return step.item(1).items();
    }
}
