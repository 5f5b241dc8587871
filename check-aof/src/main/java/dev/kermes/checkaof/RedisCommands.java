package dev.kermes.checkaof;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.aof.AofScanner;
import java.io.IOException;
import java.util.Locale;

/** Tells a command that Redis logs but Kermes lacks, which a salvage keeps, from a damaged name, which it drops. */
final class RedisCommands {
    private static final int MAX_NAME = 64;

    private RedisCommands() {}

    /** The name of the scanner's command, in capitals. */
    static String name(AofScanner command) throws IOException {
        Slice name = command.argument(0, new Slice());
        return name.part(0, Math.min(name.length(), MAX_NAME)).toString().toUpperCase(Locale.ROOT);
    }

    /** The catalogue has all that Redis itself logs. Modules name their commands as in JSON.SET. */
    static boolean isRedisCommand(String name) {
        return name.matches("[A-Z_][A-Z0-9_]+\\.[A-Z_][A-Z0-9_.-]+");
    }
}
