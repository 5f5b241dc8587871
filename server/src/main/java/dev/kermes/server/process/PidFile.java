package dev.kermes.server.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.protocol.files.SystemErrors;
import dev.kermes.server.log.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The file that {@code pidfile} names, if any. As in Redis, trouble with it is only a warning. */
public final class PidFile {
    private static final int MAX_BYTES = 20;

    private final @Nullable Path file;
    private final Log log;
    private final String own = ProcessHandle.current().pid() + "\n";
    private @Nullable String replaced;

    public PidFile(@Nullable Path file, Log log) {
        this.file = file;
        this.log = log;
    }

    public synchronized void write() {
        try {
            if (file != null) {
                String before = read(file);
                Files.writeString(file, own);
                replaced = before;
            }
        } catch (IOException e) {
            log.warning("Failed to write PID file: " + file + ": " + SystemErrors.reason(e));
        }
    }

    /** A second server that gave up, as over files in use, hands the file back to the one that is running. */
    public synchronized void remove(boolean gaveUp) {
        try {
            if (file == null || replaced == null || !read(file).equals(own)) {
                return;
            }
            if (gaveUp && !replaced.equals(own) && isRunning(replaced.strip())) {
                Files.writeString(file, replaced);
            } else {
                Files.delete(file);
            }
        } catch (IOException e) {
            log.warning("Failed to remove PID file: " + file + ": " + SystemErrors.reason(e));
        }
    }

    private static boolean isRunning(String pid) {
        return pid.matches("\\d{1,9}") && ProcessHandle.of(Long.parseLong(pid)).isPresent();
    }

    private static String read(Path file) throws IOException {
        return Files.isRegularFile(file) && Files.size(file) <= MAX_BYTES ? Files.readString(file, ISO_8859_1) : "";
    }
}
