package dev.kermes.shell.prompt;

import java.util.regex.Pattern;

/** Recognizes the lines that may hold a password. It errs on the side of yes, and does not rely on sound quoting. */
final class Secrets {
    private static final Pattern SIGN = Pattern.compile(
            "^\\W*(\\d+\\s+)?auth"
                    + "|^\\W*(\\d+\\s+)?(hello|migrate)\\s.*\\sauth2?\\b"
                    + "|\\bacl\\s+(setuser|dryrun)"
                    + "|requirepass|(master|primary)auth|-pass\\b"
                    + "|\\b(redis|valkey)s?://\\S*@",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    private Secrets() {}

    static boolean mayBeIn(String line) {
        return SIGN.matcher(line.replaceAll("[\"']", "")).find()
                || SIGN.matcher(String.join(" ", Word.values(Word.split(line)))).find();
    }
}
