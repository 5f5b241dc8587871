package dev.kermes.server.persistence;

import dev.kermes.protocol.Quoting;
import java.nio.file.Path;

/** The command lines that a refusal to load suggests, ready to paste into a shell. */
final class RepairTools {
    private RepairTools() {}

    static String checkRdb(Path file) {
        return "kermes-check-rdb " + Quoting.forShell(file.toString());
    }

    static String checkAof(Path name) {
        return "kermes-check-aof " + Quoting.forShell(name.toString());
    }

    static String fixAof(Path name) {
        return "kermes-check-aof --fix " + Quoting.forShell(name.toString());
    }

    /** The end of a message about damage. */
    static String advice(String command) {
        return ". Nothing was changed. To see the remedies, run: " + command;
    }
}
