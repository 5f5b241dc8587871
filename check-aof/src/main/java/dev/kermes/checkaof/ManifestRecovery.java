package dev.kermes.checkaof;

import dev.kermes.protocol.aof.Manifest;
import dev.kermes.repair.RepairReport;
import dev.kermes.repair.ReportText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Works out from the names in a folder what its missing or damaged manifest said. */
final class ManifestRecovery {
    private static final Pattern PART =
            Pattern.compile("([\\w.-]+)\\.(\\d{1,18})\\.(base\\.rdb|base\\.aof|incr\\.aof)");

    private record Found(String name, String prefix, long sequence, boolean isBase) {
        String line() {
            return "file " + name + " seq " + sequence + " type " + (isBase ? "b" : "i");
        }
    }

    private ManifestRecovery() {}

    static void propose(Path folder, RepairReport report) throws IOException {
        List<Found> parts = partsIn(folder);
        if (parts.stream().map(Found::prefix).distinct().count() != 1) {
            return;
        }
        List<String> lines = parts.stream().map(Found::line).toList();
        if (!isCertain(parts)) {
            report.notice("write the manifest by hand, with the newest base and the increments that were begun with it"
                    + " or after it; an older one would be applied twice. The lines to choose from: " + lines);
            return;
        }
        Path manifest = folder.resolve(parts.get(0).prefix() + Manifest.SUFFIX).toAbsolutePath();
        List<String> print = new ArrayList<>(List.of("printf", "%s\\n"));
        print.addAll(lines);
        report.shellRemedy(
                "a new manifest keeps the " + ReportText.count(parts.size(), "file") + " in the folder",
                ReportText.commandLine(print.toArray(String[]::new)) + " > "
                        + ReportText.commandLine(manifest.toString()));
    }

    /** A crash in a rewrite can leave older parts behind, and their names do not tell them from the current ones. */
    private static boolean isCertain(List<Found> parts) {
        Found last = parts.get(parts.size() - 1);
        return parts.get(0).isBase() ? parts.size() == (last.isBase() ? 1 : 2) : last.sequence() == parts.size();
    }

    private static List<Found> partsIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> PART.matcher(file.getFileName().toString()))
                    .filter(Matcher::matches)
                    .map(name -> new Found(
                            name.group(),
                            name.group(1),
                            Long.parseLong(name.group(2)),
                            name.group(3).startsWith("base")))
                    .sorted(Comparator.comparing((Found part) -> !part.isBase()).thenComparingLong(Found::sequence))
                    .toList();
        }
    }
}
