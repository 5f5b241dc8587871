package dev.kermes.protocol;

/** Which standard streams are terminals. Java cannot ask about each alone, so the launcher lists their numbers. */
public final class StandardStreams {
    private StandardStreams() {}

    /** A launcher on Windows cannot tell either, and says {@code console}: all are if both input and output are. */
    @SuppressWarnings("SystemConsoleNull") // That launcher asks for the console that is null without a terminal.
    public static boolean isTerminal(int descriptor) {
        String terminals = System.getProperty("kermes.terminals", "");
        return terminals.equals("console") ? System.console() != null : terminals.indexOf('0' + descriptor) >= 0;
    }
}
