package dev.kermes.protocol.files;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;

/**
 * What the system has said of a file. Java gives no error number, only the C library's text for it, which the launcher
 * keeps in English. That text is compared whole, and never with the file's name in it.
 */
public final class SystemErrors {
    private static final Set<String> NO_ROOM = Set.of(
            "No space left on device",
            "Disk quota exceeded",
            "Disc quota exceeded",
            "Quota exceeded",
            "File too large",
            "There is not enough space on the disk");
    private static final Set<String> NO_SYNC =
            Set.of("Invalid argument", "Bad file descriptor", "Operation not supported", "Not supported");

    private SystemErrors() {}

    /** The failure with this file's name, if it has only the system's reason. */
    public static IOException naming(Path file, IOException e) {
        return e.getClass() == IOException.class ? about(file, e) : e;
    }

    /** The failure as one of this file, whichever it named. */
    public static FileSystemException about(Path file, IOException e) {
        FileSystemException named = new FileSystemException(file.toString(), null, reason(e));
        named.initCause(e);
        return named;
    }

    /** Whether the same would work if the disk, or the user's share of it, had room. */
    public static boolean isDiskFull(IOException e) {
        return NO_ROOM.contains(reason(e).replaceFirst("\\.$", "")); // Windows may end it as a sentence.
    }

    /** Whether a sync has failed because the file system has none for such a file. */
    static boolean isSyncUnsupported(IOException e) {
        return NO_SYNC.contains(reason(e));
    }

    /** The cause without the file. Java leaves it out of the commonest exceptions. */
    public static String reason(IOException e) {
        if (!(e instanceof FileSystemException named)) {
            return Objects.requireNonNullElse(e.getMessage(), e.toString());
        } else if (named.getReason() != null) {
            return named.getReason();
        } else if (e instanceof NoSuchFileException) {
            return "No such file or directory";
        } else if (e instanceof AccessDeniedException) {
            return "Permission denied";
        } else if (e instanceof FileAlreadyExistsException) {
            return "File exists";
        } else if (e instanceof NotDirectoryException) {
            return "Not a directory";
        }
        return e instanceof DirectoryNotEmptyException
                ? "Directory not empty"
                : e.getClass().getSimpleName();
    }
}
