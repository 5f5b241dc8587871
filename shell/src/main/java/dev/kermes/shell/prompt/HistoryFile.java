package dev.kermes.shell.prompt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.FileOwner;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.options.ProcessBytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The lines of earlier sessions, one to a line, in a file that only its owner can read. Shells can share it. */
final class HistoryFile {
    static final int MAX_LINES = 1000;

    private static final int MAX_LINE_LENGTH = 4096;

    private final Stdio stdio;
    private @Nullable Path path;

    HistoryFile(Stdio stdio) {
        this.stdio = stdio;

        String name = ProcessBytes.variable("REDISCLI_HISTFILE");
        Path chosen =
                ProcessBytes.path(name == null || name.isEmpty() ? ProcessBytes.home() + "/.kermes_history" : name);
        // Naming /dev/null switches the history off.
        path = Files.exists(chosen) && !Files.isRegularFile(chosen) ? null : chosen;
    }

    List<String> load() {
        if (path == null || !Files.exists(path)) {
            return List.of();
        }
        try {
            checkOwners(path);
            DataFiles.makePrivate(path);
            List<String> all = new String(DataFiles.read(path), UTF_8).lines().toList();
            List<String> recent = all.subList(Math.max(0, all.size() - MAX_LINES), all.size());
            if (all.size() > 2 * MAX_LINES) {
                Files.write(path, recent);
            }
            return recent;
        } catch (IOException e) {
            giveUp(e);
            return List.of();
        }
    }

    void add(String line) {
        if (path == null || line.length() > MAX_LINE_LENGTH || line.contains("\n")) {
            return;
        }
        try (SeekableByteChannel file = openToAppend(path)) {
            file.write(ByteBuffer.wrap((line + "\n").getBytes(UTF_8)));
        } catch (IOException e) {
            giveUp(e);
        }
    }

    private static SeekableByteChannel openToAppend(Path file) throws IOException {
        boolean exists = Files.exists(file, NOFOLLOW_LINKS);
        checkOwners(file);
        return DataFiles.open(
                file, exists ? StandardOpenOption.CREATE : StandardOpenOption.CREATE_NEW, StandardOpenOption.APPEND);
    }

    /** Another user could read the commands, offer their own, or have a link lead to any file of this user's. */
    private static void checkOwners(Path file) throws IOException {
        FileOwner.requireTrusted(file.resolveSibling("."));
        FileOwner.requireTrusted(file, NOFOLLOW_LINKS);
        FileOwner.requireTrusted(file);
    }

    private void giveUp(IOException cause) {
        stdio.warn("The history is not being saved to " + path + ": " + Failure.reason(cause));
        path = null;
    }
}
