package dev.kermes.shell.snapshot;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Spool;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.options.ProcessBytes;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Where a snapshot goes. A file is replaced only by a whole snapshot that is on the disk. */
public final class DownloadFile {
    /** What makes a snapshot. */
    public interface Content {
        /** Returns its size. */
        long writeTo(Consumer<Slice> sink) throws IOException;
    }

    private DownloadFile() {}

    /** The name {@code -} is standard output. */
    public static void save(String name, Stdio stdio, Content content) throws IOException {
        long size = name.equals("-") ? content.writeTo(stdio.out()::write) : saveToFile(name, content);
        stdio.out().flush();
        stdio.warn("Transfer finished with success after " + size + " bytes");
    }

    /** Saves a part of a snapshot in a file that ends with the program: beside the whole, if that is a file. */
    public static Path savePart(String name, Content content) throws IOException {
        Path part;
        try {
            Path file = name.equals("-") ? null : regularFile(name);

            part = createPartial(file == null ? Spool.temporaryFolder() : file.resolveSibling("."));
        } catch (IOException e) {
            throw new Failure("Cannot make a temporary file for the snapshot '" + name + "'", e);
        }
        try (OutputStream out = Files.newOutputStream(part)) {
            content.writeTo(writer(out, part.toString()));
        }
        return part;
    }

    private static long saveToFile(String name, Content content) {
        try {
            Path file = regularFile(name);
            if (file == null) {
                try (OutputStream device = Files.newOutputStream(ProcessBytes.path(name))) {
                    return content.writeTo(writer(device, name));
                }
            }
            Path partial = createPartial(file.resolveSibling("."));
            long size;
            try (FileChannel channel = DataFiles.open(partial, StandardOpenOption.WRITE)) {
                size = content.writeTo(writer(Channels.newOutputStream(channel), name));
                channel.force(true);
            }
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
            return size;
        } catch (IOException e) {
            throw cannotSave(name, e);
        }
    }

    /** The file to make or replace, or null for a device or a pipe. */
    private static @Nullable Path regularFile(String name) throws IOException {
        Path given = ProcessBytes.path(name);
        if (!Files.exists(given)) {
            return given.toAbsolutePath();
        }
        return Files.isRegularFile(given) ? given.toRealPath() : null;
    }

    private static Path createPartial(Path folder) throws IOException {
        Path partial = Files.createTempFile(folder, "partial-", ".rdb");
        partial.toFile().deleteOnExit();
        return partial;
    }

    private static Consumer<Slice> writer(OutputStream out, String name) {
        return bytes -> {
            try {
                out.write(bytes.array(), bytes.offset(), bytes.length());
            } catch (IOException e) {
                throw cannotSave(name, e);
            }
        };
    }

    private static Failure cannotSave(String name, IOException cause) {
        return new Failure("Cannot save the snapshot as '" + name + "'", cause);
    }
}
