package dev.kermes.server.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.files.DataLock;
import dev.kermes.server.config.ConfigFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The file that {@code cluster-config-file} names, if it names one. No second server can use it meanwhile. */
final class ClusterConfigFile implements Closeable {
    private final @Nullable Path file;
    private final @Nullable DataLock lock;

    ClusterConfigFile(@Nullable Path file) throws IOException {
        this.file = file;
        lock = file == null ? null : DataLock.onFile(file);
    }

    /** Empty for a new node. */
    String read() throws IOException {
        return file == null || Files.notExists(file) ? "" : new String(DataFiles.read(file), ISO_8859_1);
    }

    void write(String text) throws IOException {
        if (file != null) {
            ConfigFiles.replace(file, text);
        }
    }

    @Override
    public void close() throws IOException {
        if (lock != null) {
            lock.close();
        }
    }
}
