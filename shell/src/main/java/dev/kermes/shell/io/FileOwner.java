package dev.kermes.shell.io;

import com.sun.security.auth.module.UnixSystem;
import dev.kermes.protocol.files.DataFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Keeps the shell from relying on a file that another user controls. */
public final class FileOwner {
    private FileOwner() {}

    /** Fails if the file exists, and belongs neither to this user nor to root. */
    public static void requireTrusted(Path file, LinkOption... links) throws IOException {
        if (!DataFiles.isPosix(file)) {
            return; // On Windows, a user's folder is closed to others by the access list that it hands down.
        }
        UnixSystem user = new UnixSystem();
        // Java 17 gives a user who has no name the id of root.
        if (user.getUsername() != null && Files.exists(file, links)) {
            long owner = Integer.toUnsignedLong((int) Files.getAttribute(file, "unix:uid", links));
            if (owner != 0 && owner != user.getUid()) {
                throw new IOException(file + " belongs to another user");
            }
        }
    }
}
