package dev.kermes.server.persistence;

import dev.kermes.protocol.catalogue.CommandSpec;

/**
 * Tells a logged command that this server has failed to repeat from one that has no effect on such data. An error may
 * quote keys and other words of users, so only the command and the error's first words count.
 */
final class ReplayErrors {
    private ReplayErrors() {}

    static boolean losesData(CommandSpec spec, String error) {
        return error.startsWith("ERR internal error in '")
                || switch (spec.name()) {
                    case "SELECT", "FUNCTION LOAD" -> true;
                    case "RESTORE", "RESTORE-ASKING" ->
                        error.startsWith("OOM ") || error.startsWith("ERR Bad data format");
                    // A script chooses its error's code too, so it takes the server's own sentence.
                    case "EVAL", "EVALSHA" ->
                        error.startsWith("OOM command not allowed")
                                || error.startsWith("OOM the command needs more memory")
                                || error.startsWith("NOSCRIPT No matching script")
                                || error.matches("(?s)ERR Bad data format(:.*| script: .*)?");
                    default -> error.startsWith("OOM ");
                };
    }
}
