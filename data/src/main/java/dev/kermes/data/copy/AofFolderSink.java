package dev.kermes.data.copy;

import dev.kermes.data.job.Job;
import dev.kermes.data.job.Place;
import dev.kermes.data.job.TargetFile;
import dev.kermes.data.job.TempFolder;
import dev.kermes.protocol.aof.Manifest;
import dev.kermes.protocol.files.AtomicFile;
import dev.kermes.protocol.files.DataFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.apache.commons.io.file.PathUtils;

/** Writes the folder of a multi-part AOF, whose base has all of the data. It appears whole or not at all. */
final class AofFolderSink extends RdbSink {
    private static final String PREFIX = "appendonly.aof";
    private static final Manifest.Part BASE = Manifest.Part.base(PREFIX, 1, true);

    private final TempFolder folder;
    private final Path target;

    private AofFolderSink(TempFolder folder, Path target, int version, long takenAtMs, Job job) throws IOException {
        super(
                new TargetFile(new Place(folder.path().resolve(BASE.name()).toString(), null, ""), false, job),
                version,
                takenAtMs,
                job);
        this.folder = folder;
        this.target = target;
    }

    static Sink open(Path target, int version, long takenAtMs, Job job) throws IOException {
        Path real = Files.exists(target) ? target.toRealPath() : target; // A link stays, and may lead to another disk.
        return new AofFolderSink(new TempFolder(real), real, version, takenAtMs, job);
    }

    static boolean isMeant(Place place) throws IOException {
        return !place.isStandard()
                && (place.text().replace(File.separatorChar, '/').matches("(?s).*/|(.*/)?appendonlydir")
                        || Files.isDirectory(place.path()));
    }

    /** A folder with files in it is never replaced, since it may hold anything, and a server may be using it. */
    static void check(Path target) throws IOException {
        if (Files.exists(target, LinkOption.NOFOLLOW_LINKS) && !PathUtils.isEmptyDirectory(target)) {
            throw new IOException(target + " is not empty; an AOF's folder is only written anew");
        }
    }

    @Override
    void publish() throws IOException {
        super.publish();
        AtomicFile.replace(
                folder.path().resolve(PREFIX + Manifest.SUFFIX), new Manifest(BASE, List.of(), List.of()).toBytes());
        Files.deleteIfExists(target); // It is empty, and Windows renames nothing over a folder.
        Files.move(folder.path(), target, StandardCopyOption.ATOMIC_MOVE);
        DataFiles.syncFolder(DataFiles.folderOf(target));
    }

    @Override
    public void close() throws IOException {
        try (folder) {
            super.close();
        }
    }
}
