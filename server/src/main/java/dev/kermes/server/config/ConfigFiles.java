package dev.kermes.server.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.files.SystemErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.PatternSyntaxException;

/** Finds, reads and replaces config files. In their text, each char stands for one byte. */
public final class ConfigFiles {
    public static final String BYTE_ORDER_MARK = ValueFormat.bytesOf("\uFEFF");
    private static final int MAX_BYTES = 16 << 20;

    private ConfigFiles() {}

    static boolean isPattern(Path path) {
        return path.toString().chars().anyMatch(c -> c == '*' || c == '?' || c == '[') && !Files.exists(path);
    }

    /** The files that a shell would find for the pattern, in order of their names. A plain path is left as it is. */
    static List<Path> matching(Path pattern) {
        if (!isPattern(pattern)) {
            return List.of(pattern);
        }
        String name = String.valueOf(pattern.getFileName());
        List<Path> found = new ArrayList<>();
        for (Path folder : matching(DataFiles.folderOf(pattern))) {
            if (!Files.isDirectory(folder)) {
                continue;
            }
            // Braces mean nothing to the C library's glob.
            try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, name.replaceAll("[{}]", "\\\\$0"))) {
                files.forEach(found::add);
            } catch (IOException e) {
                throw unreadable(folder, e);
            } catch (PatternSyntaxException e) {
                throw new BadSetting("not a usable pattern: " + e.getDescription());
            }
        }
        return found.stream()
                .filter(file -> name.startsWith(".")
                        || !String.valueOf(file.getFileName()).startsWith("."))
                .sorted()
                .toList();
    }

    public static String read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return read(in, file);
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    static String read(InputStream in, Path name) {
        try {
            String text = new String(in.readNBytes(MAX_BYTES + 1), ISO_8859_1);
            if (text.length() > MAX_BYTES) {
                throw new BadSetting(name + " is larger than 16 MB, so it is no config file");
            }
            if (text.indexOf(0) >= 0) {
                throw new BadSetting(name + " holds NUL bytes, as UTF-16 does: save it as UTF-8");
            }
            return text;
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    /**
     * Replaces the file at once and durably. It keeps its mode, any symbolic link that leads to it, and its owner and
     * group as far as this user may give them. A failure names the file, and not its temporary replacement.
     */
    public static void replace(Path file, String text) throws IOException {
        boolean exists = Files.exists(file);
        Path target = exists ? file.toRealPath() : file;
        Path folder = DataFiles.folderOf(target);
        Path temporary;
        try {
            // Private while it is written, and hidden from patterns that include the folder's files.
            temporary = Files.createTempFile(folder, ".kermes-", ".tmp");
        } catch (AccessDeniedException e) {
            throw new AccessDeniedException(target.toString(), null, "Permission denied to write in its folder");
        } catch (IOException e) {
            throw SystemErrors.about(target, e);
        }
        try {
            try (FileChannel channel = FileChannel.open(temporary, WRITE)) {
                DataFiles.write(channel, text.getBytes(ISO_8859_1), 0, text.length());
                if (exists) {
                    Ownership.copy(target, temporary);
                }
                channel.force(true);
            }
            Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
            DataFiles.syncFolder(folder);
        } catch (IOException e) {
            throw SystemErrors.about(target, e);
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    private static BadSetting unreadable(Path file, IOException e) {
        return new BadSetting("Cannot read the config file " + file + ": " + SystemErrors.reason(e));
    }
}
