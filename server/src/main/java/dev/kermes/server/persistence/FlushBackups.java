package dev.kermes.server.persistence;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.files.DataFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names and the lifetime of the backups of one file or folder. Each lies beside it as {@code
 * NAME.before-flush-TIME}, so its age outlasts a restart or a copy. All but the newest are deleted, and that one once it
 * is {@code flush-backup-seconds} old.
 */
final class FlushBackups {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'").withZone(ZoneOffset.UTC);
    private static final long NONE = Long.MAX_VALUE;

    private final PersistenceContext context;
    private final Path original;
    private final String stem;
    private volatile boolean listed;
    private volatile long keptAtSeconds = NONE;

    FlushBackups(PersistenceContext context, Path original) {
        this.context = context;
        this.original = original;
        stem = original.getFileName() + ".before-flush-";
    }

    static boolean areKept(PersistenceContext context) {
        return context.config().flushBackupSeconds.get() > 0;
    }

    /** The newest backup, even if its time is up. */
    @Nullable
    Path newest() throws IOException {
        List<Path> all = list();
        return all.isEmpty() ? null : all.get(all.size() - 1);
    }

    /** The newest backup, unless its time is up. */
    @Nullable
    Path current() throws IOException {
        Path newest = newest();
        return newest == null || isPast(secondsOf(newest)) ? null : newest;
    }

    /** The name for a new backup. It is the newest even if the clock has stood still or gone back. */
    Path next() throws IOException {
        Path newest = newest();
        long seconds = Math.max(context.clock().millis() / 1000, newest == null ? 0 : secondsOf(newest) + 1);
        listed = false;
        return original.resolveSibling(stem + TIME.format(Instant.ofEpochSecond(seconds)));
    }

    /** Whether what began at this Unix second is older than a backup gets. */
    boolean isPast(long seconds) {
        long lifetime = context.config().flushBackupSeconds.get();
        return lifetime == 0 || context.clock().millis() / 1000 - seconds >= lifetime;
    }

    /** Deletes the backups that are due, on another thread. {@code claim} throws if they are another server's. */
    void deleteDue(IoTask claim) {
        if (listed && (keptAtSeconds == NONE || !isPast(keptAtSeconds))) {
            return;
        }
        try {
            List<Path> due = due();
            if (!due.isEmpty()) {
                claim.run();
                context.background().execute(() -> due.forEach(this::discard));
            }
        } catch (IOException e) {
            context.log().notice("Not deleting old backups of " + original + ": " + DataFiles.describe(e));
        }
    }

    /** The same, for a thread that may wait. */
    void deleteDueNow() throws IOException {
        due().forEach(this::discard);
    }

    static void delete(Path backup) throws IOException {
        if (Files.isDirectory(backup, NOFOLLOW_LINKS)) {
            try (Stream<Path> files = Files.list(backup)) {
                for (Path file : files.toList()) {
                    Files.deleteIfExists(file);
                }
            }
        }
        Files.deleteIfExists(backup);
    }

    /** The shell command, for use in {@code dir}, that moves a file out of the way of a backup. */
    String moveAside(Path file, Path backup) {
        Path aside = file.resolveSibling(file.getFileName() + ".after-flush-" + timeOf(backup));
        return "mv " + inShell(file) + " " + inShell(aside);
    }

    String inShell(Path file) {
        return Quoting.forShell("./" + context.dir().relativize(file));
    }

    /** Logs that a backup has been made. {@code start} tells how to start the server after the commands. */
    void announce(Path backup, String remark, String start, List<String> commands) {
        String folder = Quoting.forShell(context.dir().toAbsolutePath().toString());
        context.log()
                .warning("The data from before a flush is kept in " + backup + " for "
                        + context.config().flushBackupSeconds.get() + " seconds. " + remark
                        + "To restore it, stop the server, run these commands, and start it " + start + ": cd " + folder
                        + " && " + String.join(" && ", commands));
    }

    private List<Path> due() throws IOException {
        listed = true;
        keptAtSeconds = NONE;
        List<Path> all = list();
        if (all.isEmpty() || isPast(secondsOf(all.get(all.size() - 1)))) {
            return all;
        }
        keptAtSeconds = secondsOf(all.get(all.size() - 1));
        return all.subList(0, all.size() - 1);
    }

    private void discard(Path backup) {
        try {
            delete(backup);
            context.log().notice("Deleted the backup " + backup);
        } catch (NoSuchFileException gone) {
            // Somebody was quicker.
        } catch (IOException e) {
            context.log().warning("Cannot delete a backup: " + DataFiles.describe(e));
        }
    }

    /** The oldest first. */
    private List<Path> list() throws IOException {
        try (Stream<Path> files = Files.list(context.dir())) {
            return files.filter(file -> file.getFileName().toString().startsWith(stem) && secondsOf(file) != NONE)
                    .sorted(Comparator.comparingLong(this::secondsOf))
                    .toList();
        }
    }

    private String timeOf(Path backup) {
        return backup.getFileName().toString().substring(stem.length());
    }

    private long secondsOf(Path backup) {
        try {
            return TIME.parse(timeOf(backup), Instant::from).getEpochSecond();
        } catch (DateTimeParseException renamed) {
            return NONE;
        }
    }
}
