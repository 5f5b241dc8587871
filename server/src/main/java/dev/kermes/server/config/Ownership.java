package dev.kermes.server.config;

import static java.nio.file.attribute.PosixFilePermission.GROUP_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_READ;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Gives a file's replacement its owner, group and mode. Only root can give a file away. */
final class Ownership {
    private Ownership() {}

    /** Another user's file becomes this user's only if this user may write it, as under Kubernetes' fsGroup. */
    static void copy(Path from, Path to) throws IOException {
        PosixFileAttributeView view = Files.getFileAttributeView(to, PosixFileAttributeView.class);
        if (view == null) {
            return;
        }
        PosixFileAttributes wanted = Files.readAttributes(from, PosixFileAttributes.class);
        PosixFileAttributes given = view.readAttributes();
        Set<PosixFilePermission> mode = new HashSet<>(wanted.permissions());
        try {
            if (!given.group().equals(wanted.group())) {
                view.setGroup(wanted.group());
            }
        } catch (FileSystemException notAMember) {
            // What one group was allowed must not pass to another.
            List.of(GROUP_READ, GROUP_WRITE, GROUP_EXECUTE).forEach(mode::remove);
        }
        try {
            if (!given.owner().equals(wanted.owner())) {
                view.setOwner(wanted.owner());
            }
        } catch (FileSystemException notRoot) {
            if (!Files.isWritable(from)) {
                throw new AccessDeniedException(
                        from.toString(), null, "Permission denied: it belongs to " + wanted.owner());
            }
            mode.addAll(List.of(OWNER_READ, OWNER_WRITE));
        }
        if (!mode.equals(given.permissions())) {
            view.setPermissions(mode);
        }
    }
}
