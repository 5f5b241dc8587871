package dev.kermes.server.persistence;

import java.nio.file.Path;

/** The command lines that a refusal to load suggests, ready to paste into a shell. */
final class RepairTools {
    private RepairTools() {}

    static String checkRdb(Path file) {
        return "kermes-check-rdb " + shellWord(file);
    }

    static String checkAof(Path name) {
        return "kermes-check-aof " + shellWord(name);
    }

    static String fixAof(Path name) {
        return "kermes-check-aof --fix " + shellWord(name);
    }

    /** The end of a message about damage. */
    static String advice(String command) {
        return ". Nothing was changed. To see the remedies, run: " + command;
    }

    private static String shellWord(Path path) {
        String text = path.toString();
        return text.matches("[\\w./+:@%=,-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
