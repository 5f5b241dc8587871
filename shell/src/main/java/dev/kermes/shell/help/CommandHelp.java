package dev.kermes.shell.help;

/**
 * What the shell knows about one command or subcommand.
 *
 * @param name in capitals: {@code GET}, {@code CONFIG GET}
 * @param syntax the arguments after the name, in the catalogue's notation
 */
public record CommandHelp(String name, String syntax, String summary, String group) {
    /** How many words the name has. */
    public int length() {
        return name.contains(" ") ? 2 : 1;
    }

    public String lastWord() {
        return name.substring(name.indexOf(' ') + 1);
    }
}
