package dev.kermes.server.persistence;

import dev.kermes.protocol.files.AtomicFile;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.files.SystemErrors;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;

/**
 * Where in the replication stream the AOF ends, as a clean shutdown left it. The AOF itself has no place for that. The
 * bookmark names each part with its size and time, so it says nothing once anyone has written to them.
 */
final class AofOffsetFile {
    private static final String PARTS = "parts";

    private AofOffsetFile() {}

    /** Call it when the AOF is durable. Without it the next start only needs a full sync, so a failure is just logged. */
    static void write(PersistenceContext context, AppendOnly aof, Map<String, String> point) {
        try {
            Properties lines = new Properties();
            lines.putAll(point);
            lines.put(PARTS, AofFolder.fingerprint(aof.folder().contents().parts()));
            ByteArrayOutputStream text = new ByteArrayOutputStream();
            lines.store(text, "Where in the replication stream the AOF ends");
            AtomicFile.replace(file(context), text.toByteArray());
        } catch (IOException e) {
            context.log().warning("Cannot keep the replication offset: " + DataFiles.describe(e));
        }
    }

    /** Reads and deletes it. Empty unless it is about exactly these files. */
    static Map<String, String> take(PersistenceContext context, AofFolder.Contents files) throws IOException {
        if (!Files.exists(file(context))) {
            return Map.of();
        }
        Properties lines = new Properties();
        try {
            lines.load(new ByteArrayInputStream(DataFiles.read(file(context))));
        } catch (IllegalArgumentException damaged) {
            lines.clear();
        }
        try {
            Files.delete(file(context));
        } catch (IOException e) {
            // Some file systems need room even to delete. The next write to the AOF makes it void anyway.
            if (!SystemErrors.isDiskFull(e)) {
                throw e;
            }
        }
        return AofFolder.fingerprint(files.parts()).equals(lines.get(PARTS))
                ? lines.stringPropertyNames().stream().collect(Collectors.toMap(name -> name, lines::getProperty))
                : Map.of();
    }

    private static Path file(PersistenceContext context) {
        return AofFolder.path(context).resolve(context.config().appendfilename.get() + ".offset");
    }
}
