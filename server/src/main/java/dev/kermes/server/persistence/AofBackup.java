package dev.kermes.server.persistence;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.kermes.protocol.aof.Manifest;
import dev.kermes.protocol.aof.Manifest.Part;
import dev.kermes.protocol.files.AtomicFile;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.files.FileFault;
import java.io.IOException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the parts of the AOF that the first rewrite after a flush replaces. They stay whole, with the flush and what
 * followed it, and a comment in the backup's manifest says where to cut them.
 *
 * <p>That manifest is durable before the AOF's own drops the parts, and the parts move over only then. So after a crash
 * the backup is either undone, if the AOF still lists its parts, or completed from the AOF's history.
 */
final class AofBackup {
    private static final Pattern PLACE =
            Pattern.compile("# The flush is in file (\\d{1,9}) below, at offset (\\d{1,18})");

    /** Where in the AOF a flush, or its transaction, begins. */
    record Place(String part, long offset) {}

    /** With no place, the files end before the flush. */
    private record Flush(
            DatabaseSizes before,
            BitSet databases,
            @Nullable Place place,
            long atSeconds) {
        boolean isIn(Part part) {
            return place != null && place.part.equals(part.name());
        }
    }

    private final PersistenceContext context;
    private final Path folder;
    private final String manifestName;
    private final FlushBackups backups;

    /** Of the flushes that the files hold, the one that is most worth undoing. */
    private @Nullable Flush flush;

    /** Whether the newest backup is known not to be half made. Until then the one before it stays. */
    private boolean settled;

    AofBackup(PersistenceContext context, Path folder, String manifestName) {
        this.context = context;
        this.folder = folder;
        this.manifestName = manifestName;
        backups = new FlushBackups(context, folder);
    }

    void onFlush(DatabaseSizes before, BitSet databases, @Nullable Place place) {
        if (flush == null || backups.isPast(flush.atSeconds) || before.outweighs(flush.before, databases)) {
            flush = new Flush(before, databases, place, context.clock().millis() / 1000);
        }
    }

    /** An increment is given up that was never listed. What the listed files hold is unknown. */
    void onDiscard(Part part) {
        if (flush != null && flush.isIn(part)) {
            flush = new Flush(new DatabaseSizes(), flush.databases, null, flush.atSeconds);
        }
    }

    /** Call it before the manifest drops all its parts but those that stay, and {@link #settle} afterwards. */
    void prepare(Manifest old, List<Part> staying) throws IOException {
        Flush undone = flush;
        List<Part> increments = old.increments().stream()
                .filter(part -> !staying.contains(part))
                .toList();
        Manifest replaced = new Manifest(old.base(), increments, List.of());
        if (undone == null
                || !FlushBackups.areKept(context)
                || replaced.parts().isEmpty()
                || staying.stream().anyMatch(undone::isIn)) {
            return;
        }
        Path older = backups.current();
        if (older != null && !undone.before.outweighs(DatabaseSizes.parse(manifestText(older)), undone.databases)) {
            return;
        }
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < replaced.parts().size(); i++) {
            if (undone.place != null && undone.isIn(replaced.parts().get(i))) {
                text.append("# The flush is in file " + (i + 1) + " below, at offset " + undone.place.offset + "\n");
            }
        }
        text.append(undone.before.toComments()).append(new String(replaced.toBytes(), UTF_8));
        settled = false;
        Path backup = Files.createDirectory(backups.next());
        AtomicFile.replace(backup.resolve(manifestName), text.toString().getBytes(UTF_8));
        DataFiles.syncFolder(context.dir());
    }

    /** The manifest has dropped all its parts but these. */
    void onReplaced(List<Part> staying) {
        if (flush != null && staying.stream().noneMatch(flush::isIn)) {
            flush = null;
        }
    }

    /** Completes or undoes a backup that is half made. Unless this throws, the AOF's history may be deleted. */
    void settle(Manifest live) throws IOException {
        if (settled) {
            return;
        }
        Path backup = backups.newest();
        if (backup != null) {
            List<Part> parts = partsOf(backup);
            List<Part> missing = parts.stream()
                    .filter(part -> !Files.exists(backup.resolve(part.name())))
                    .toList();
            if (holdsNoPart(backup) && live.parts().containsAll(parts)) {
                FlushBackups.delete(backup);
                DataFiles.syncFolder(context.dir());
            } else if (!missing.isEmpty() && live.history().containsAll(missing)) {
                complete(backup, missing);
                announce(backup, parts);
            }
        }
        settled = true;
        deleteDue();
    }

    void deleteDue() {
        if (settled) {
            backups.deleteDue(() -> {});
        }
    }

    private void complete(Path backup, List<Part> missing) throws IOException {
        for (Part part : missing) {
            Path from = folder.resolve(part.name());
            Path to = backup.resolve(part.name());
            if (!Files.exists(from)) {
                continue; // Redis has run here since, and has deleted the history.
            }
            try {
                Files.move(from, to, ATOMIC_MOVE);
            } catch (AtomicMoveNotSupportedException onAnotherFileSystem) {
                AtomicFile.copy(from, to);
            }
            try {
                DataFiles.makePrivate(to);
            } catch (IOException e) {
                // Another user's file keeps the mode that it had in the AOF.
            }
        }
        DataFiles.syncFolder(backup);
        DataFiles.syncFolder(folder);
    }

    private void announce(Path backup, List<Part> parts) throws IOException {
        List<String> commands = new ArrayList<>();
        commands.add(backups.moveAside(folder, backup));
        commands.add("cp -Rp " + backups.inShell(backup) + " " + backups.inShell(folder));
        Matcher place = PLACE.matcher(manifestText(backup));
        int first = place.find() ? Math.max(Integer.parseInt(place.group(1)) - 1, 0) : parts.size();
        for (int i = first; i < parts.size(); i++) {
            String name = parts.get(i).name();
            String source = backups.inShell(backup.resolve(name));
            boolean keepsSome = i == first && !place.group(2).equals("0");
            commands.add((keepsSome ? "head -c " + place.group(2) + " " + source : "true") + " > "
                    + backups.inShell(folder.resolve(name)));
        }
        backups.announce(backup, "", "as a primary with appendonly yes", commands);
    }

    private String manifestText(Path backup) throws IOException {
        Path manifest = backup.resolve(manifestName);
        return Files.exists(manifest) ? new String(DataFiles.read(manifest), UTF_8) : "";
    }

    /** None if its manifest is missing or damaged, which is no reason to stop the server. */
    private List<Part> partsOf(Path backup) throws IOException {
        Path manifest = backup.resolve(manifestName);
        try {
            return Files.exists(manifest) ? Manifest.read(manifest).parts() : List.of();
        } catch (FileFault damaged) {
            return List.of();
        }
    }

    private boolean holdsNoPart(Path backup) throws IOException {
        if (!Files.isDirectory(backup)) {
            return false;
        }
        try (var files = Files.list(backup)) {
            return files.allMatch(file -> file.getFileName().toString().startsWith(manifestName));
        }
    }
}
