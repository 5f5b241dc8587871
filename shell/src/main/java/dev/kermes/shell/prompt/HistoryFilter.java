package dev.kermes.shell.prompt;

import dev.kermes.shell.help.CommandHelp;
import dev.kermes.shell.help.Manual;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Decides which lines are remembered. One that shows signs of a password is not. One that could hold a password behind
 * a typo can be recalled to mend it, but is saved only once the server has accepted it.
 */
final class HistoryFilter {
    private static final Pattern PASSWORD = Pattern.compile(
            "^\\W*(\\d+\\s+)?auth"
                    + "|^\\W*(\\d+\\s+)?(hello|migrate)\\s.*\\sauth2?\\b"
                    + "|\\bacl\\s+(setuser|dryrun)"
                    + "|requirepass|(master|primary)auth|-pass\\b"
                    + "|\\b(redis|valkey)s?://\\S*@",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    private static final Set<String> CAN_TAKE_PASSWORDS =
            Set.of("HELLO", "MIGRATE", "CONFIG SET", "SENTINEL SET", "SENTINEL CONFIG");

    private final Manual manual;
    private final Consumer<String> recall;
    private final Consumer<String> save;

    HistoryFilter(Manual manual, Consumer<String> recall, Consumer<String> save) {
        this.manual = manual;
        this.recall = recall;
        this.save = save;
    }

    void onEntered(String line, boolean wellQuoted) {
        if (!showsPassword(line)) {
            recall.accept(line);
            if (wellQuoted && !isDoubtful(line)) {
                save.accept(line);
            }
        }
    }

    void onAccepted(String line) {
        if (!showsPassword(line) && isDoubtful(line)) {
            save.accept(line);
        }
    }

    /** It errs on the side of yes, and does not rely on sound quoting. */
    private static boolean showsPassword(String line) {
        return PASSWORD.matcher(line.replaceAll("[\"']", "")).find()
                || PASSWORD.matcher(String.join(" ", TypedWord.command(line))).find();
    }

    /** A word that names no command may be a mistyped AUTH, or a password by itself. */
    private boolean isDoubtful(String line) {
        List<String> words = TypedWord.command(line);
        CommandHelp page = manual.find(words);
        return page == null
                || CAN_TAKE_PASSWORDS.contains(page.name())
                || (words.size() > 1 && !manual.subcommands(page).isEmpty());
    }
}
