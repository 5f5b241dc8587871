package dev.kermes.shell.io;

/** Whether a terminal may be sent colours. */
public final class Colour {
    private Colour() {}

    public static boolean isWanted() {
        return System.getenv().getOrDefault("NO_COLOR", "").isEmpty() && !"dumb".equals(System.getenv("TERM"));
    }
}
