package dev.kermes.shell.options;

/** One option, described once for the parser, the help text and the man page. */
public interface CliOption {
    /** Its {@link #usage}, two spaces, and its {@link #help}. */
    String description();

    /** Its names and value: {@code --raw}, {@code -a|--pass <password>}, or {@code --pipeline[=<count>]}. */
    default String usage() {
        return description().substring(0, description().indexOf("  "));
    }

    default String help() {
        return description().substring(usage().length() + 2);
    }

    default String[] names() {
        int end = usage().indexOf(valueIsOptional() ? '[' : ' ');
        return (end < 0 ? usage() : usage().substring(0, end)).split("\\|", -1);
    }

    /** The name for messages. */
    default String label() {
        return names()[0];
    }

    default boolean takesValue() {
        return usage().indexOf('<') >= 0;
    }

    default boolean valueIsOptional() {
        return usage().indexOf('[') >= 0;
    }
}
