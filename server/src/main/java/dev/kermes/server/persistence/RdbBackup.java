package dev.kermes.server.persistence;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.kermes.protocol.files.AtomicFile;
import dev.kermes.protocol.files.DataFiles;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Keeps the RDB file that the first save after a flush replaces. With the AOF on, a flush outlasts a restart, so {@code
 * NAME.flushed} lists the flushed databases until that save.
 */
final class RdbBackup {
    private static final Pattern DATABASE = Pattern.compile("\\d{1,9}");

    private final PersistenceContext context;

    /** By their RDB file, since {@code dbfilename} can change. */
    private final Map<Path, FlushBackups> backups = new HashMap<>();

    /** The databases that were flushed after the RDB file's data was taken, and those of them after the running save's. */
    private BitSet flushed = new BitSet();

    private BitSet flushedDuringSave = new BitSet();
    private boolean saving;
    private boolean markerIsBehind;

    RdbBackup(PersistenceContext context) {
        this.context = context;
    }

    /** Call it when the data has been loaded from the AOF. */
    void readMarker() throws IOException {
        if (Files.exists(marker())) {
            DATABASE.matcher(new String(DataFiles.read(marker()), US_ASCII))
                    .results()
                    .map(number -> Integer.parseInt(number.group()))
                    .filter(database -> database < context.keys().databaseCount())
                    .forEach(flushed::set);
        }
    }

    void onFlush(BitSet databases) {
        int known = flushed.cardinality();
        flushed.or(databases);
        flushedDuringSave.or(databases);
        markerIsBehind |= flushed.cardinality() > known;
    }

    /** Call it before the AOF is written. */
    void writeMarker() {
        if (!markerIsBehind || !context.config().appendonly.get() || !FlushBackups.areKept(context)) {
            return;
        }
        markerIsBehind = false;
        try {
            if (saving || Files.exists(context.rdbFile())) {
                String text = "Databases that were flushed since the last save: " + flushed + "\n";
                AtomicFile.replace(marker(), text.getBytes(US_ASCII));
            }
        } catch (IOException e) {
            context.log().warning("A save after a restart will keep no backup of this flush: " + DataFiles.describe(e));
        }
    }

    /** A save begins. Returns what its thread must run before it replaces the file. */
    IoTask beginSave(Path file) {
        saving = true;
        flushedDuringSave = new BitSet();
        if (flushed.isEmpty() || !FlushBackups.areKept(context)) {
            return () -> {};
        }
        BitSet databases = (BitSet) flushed.clone();
        FlushBackups beside = backupsOf(file);
        boolean withAof = context.config().appendonly.get();
        return () -> {
            if (Files.isRegularFile(file) && isWorthKeeping(file, beside, databases)) {
                keep(file, beside, withAof);
            }
        };
    }

    void endSave(boolean saved) {
        saving = false;
        if (!saved) {
            return;
        }
        flushed = (BitSet) flushedDuringSave.clone();
        markerIsBehind = !flushed.isEmpty();
        try {
            if (flushed.isEmpty() && Files.exists(marker())) {
                Files.delete(marker());
            }
        } catch (IOException e) {
            context.log().warning("Cannot delete the note of a flush: " + DataFiles.describe(e));
        }
    }

    /** {@code claim} throws if the files are another server's. */
    void deleteDue(IoTask claim) {
        if (!saving) {
            backupsOf(context.rdbFile());
            backups.values().forEach(beside -> beside.deleteDue(claim));
        }
    }

    private FlushBackups backupsOf(Path file) {
        return backups.computeIfAbsent(file, original -> new FlushBackups(context, original));
    }

    private Path marker() {
        return context.dir().resolve(context.rdbFile().getFileName() + ".flushed");
    }

    /** The files themselves are weighed, since what was flushed may never have been saved. */
    private static boolean isWorthKeeping(Path file, FlushBackups beside, BitSet databases) throws IOException {
        if (DatabaseSizes.of(file, 1).isEmpty()) {
            return false;
        }
        Path older = beside.current();
        return older == null
                || !Files.isRegularFile(older)
                || DatabaseSizes.of(file, Long.MAX_VALUE).outweighs(DatabaseSizes.of(older, Long.MAX_VALUE), databases);
    }

    private void keep(Path file, FlushBackups beside, boolean withAof) throws IOException {
        Path backup = beside.next();
        if (!link(file, backup)) {
            AtomicFile.copy(file, backup);
        }
        DataFiles.syncFolder(context.dir());
        beside.deleteDueNow();

        List<String> commands = new ArrayList<>();
        if (withAof) {
            commands.add(beside.moveAside(AofFolder.path(context), backup));
        }
        commands.add(beside.moveAside(file, backup));
        commands.add("cp -p " + beside.inShell(backup) + " " + beside.inShell(file));
        String remark = "It is the last snapshot"
                + (withAof ? "; the backup that a rewrite of the AOF keeps has the later writes too. " : ". ");
        beside.announce(backup, remark, "as a primary", commands);
    }

    /** Returns false if the file system has no hard links, or this user may not link the file or set its mode. */
    private static boolean link(Path file, Path backup) throws IOException {
        if (Files.isSymbolicLink(file)) {
            return false;
        }
        try {
            DataFiles.makePrivate(file);
            Files.createLink(backup, file);
            return true;
        } catch (FileSystemException | UnsupportedOperationException e) {
            return false;
        }
    }
}
