package dev.kermes.checkaof;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.aof.AofScanner;
import dev.kermes.protocol.aof.Manifest;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.files.FileFault;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.rdb.RdbReader;
import dev.kermes.repair.RepairRefusedException;
import dev.kermes.repair.RepairReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The files of an AOF.
 *
 * @param parts in the order in which they load. Those that a manifest lists may be missing
 */
record AofLayout(List<Path> parts, boolean isMultiPart, boolean hasBase) {
    /** The input is a file, a manifest or a folder. */
    static AofLayout of(Path input, RepairReport report) throws IOException {
        Path file = Files.isDirectory(input) ? manifestIn(input, report) : input;
        if (!isManifest(file)) {
            return new AofLayout(List.of(file), false, false);
        }
        Path manifest = Files.isSymbolicLink(file) && file.equals(input) ? file.toRealPath() : file;
        try {
            Manifest listed = Manifest.read(manifest);
            List<Path> parts = listed.parts().stream()
                    .map(part -> manifest.resolveSibling(part.name()))
                    .toList();
            return new AofLayout(parts, true, listed.base() != null);
        } catch (FileFault damaged) {
            ManifestRecovery.propose(DataFiles.folderOf(manifest), report);
            throw new IOException("Invalid AOF manifest file format: " + damaged.getMessage(), damaged);
        }
    }

    private static Path manifestIn(Path folder, RepairReport report) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            // A crash can leave the next manifest behind under a temporary name.
            List<Path> manifests = files.filter(file -> file.toString().endsWith(Manifest.SUFFIX))
                    .filter(file -> !file.getFileName().toString().startsWith("temp-"))
                    .sorted()
                    .toList();
            if (manifests.isEmpty()) {
                ManifestRecovery.propose(folder, report);
            }
            if (manifests.size() != 1) {
                throw new RepairRefusedException(
                        manifests.isEmpty()
                                ? folder + " holds no manifest; name the AOF's own folder, or one of its files"
                                : folder + " holds several manifests; name one of " + manifests);
            }
            return manifests.get(0);
        }
    }

    /** The first line that is no comment decides. The name only does when damage has left no such line. */
    private static boolean isManifest(Path path) throws IOException {
        try (FileWindow file = FileWindow.open(path)) {
            String first = file.slice(AofScanner.textStart(file), 64 << 10, new Slice())
                    .toString()
                    .lines()
                    .map(String::strip)
                    .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                    .findFirst()
                    .orElse("");
            return first.matches("(?is)(file|seq|type)\\s.*")
                    || (path.toString().endsWith(Manifest.SUFFIX) && !first.startsWith("*") && !RdbReader.isRdb(file));
        }
    }
}
