package dev.kermes.checkaof;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.aof.AofScanner;
import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import java.io.IOException;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/** Tells a command that Redis logs but Kermes lacks, which a salvage keeps, from a damaged name, which it drops. */
final class RedisCommands {
    private static final int MAX_NAME = 64;

    /** One of Valkey's cluster. */
    private static final Set<String> OUTSIDE_CATALOGUE = Set.of("CLUSTER FLUSHSLOT");

    private RedisCommands() {}

    /** The name of the scanner's command, in capitals. */
    static String name(AofScanner command) throws IOException {
        return word(command, 0);
    }

    /** The same, with its subcommand if it is one that has them. */
    static String fullName(AofScanner command) throws IOException {
        String name = name(command);
        CommandSpec spec = Catalogue.standard().find(Slice.of(name));
        return spec != null && spec.hasSubcommands() && command.count() > 1 ? name + " " + word(command, 1) : name;
    }

    /** Modules name their commands as in FT.CREATE, and the catalogue has nearly all that the servers themselves log. */
    static boolean isRedisCommand(String name) {
        return OUTSIDE_CATALOGUE.contains(name)
                || (name.matches("[A-Z_][A-Z0-9_]*\\.[A-Z_][A-Z0-9_.-]+") && !isDamagedName(name));
    }

    private static String word(AofScanner command, int index) throws IOException {
        Slice word = command.argument(index, new Slice());
        return word.part(0, Math.min(word.length(), MAX_NAME)).toString().toUpperCase(Locale.ROOT);
    }

    /** Whether the dot has taken the place of a letter, as in LP.SH. */
    private static boolean isDamagedName(String name) {
        return IntStream.rangeClosed('A', 'Z')
                .anyMatch(letter -> Catalogue.standard().find(Slice.of(name.replace('.', (char) letter))) != null);
    }
}
