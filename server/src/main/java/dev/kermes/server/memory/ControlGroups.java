package dev.kermes.server.memory;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Finds the memory limit of this process's cgroup. Java 17 misses one that is set on a parent group (JDK-8322420), and
 * any on a kernel that lists no memory controller in /proc/cgroups (JDK-8349988). The launcher does the same in
 * {@code memory.sh}, since the heap is sized before any Java code runs.
 */
final class ControlGroups {
    static final long NO_LIMIT = Long.MAX_VALUE;

    private ControlGroups() {}

    /** The lowest limit on the process's group or any above it, in either version. {@code root} stands for /. */
    static long memoryLimit(Path root) {
        long lowest = NO_LIMIT;
        List<String> mounts = lines(root.resolve("proc/self/mountinfo"));
        for (String line : lines(root.resolve("proc/self/cgroup"))) {
            String[] fields = line.split(":", 3); // The hierarchy, its controllers, and the group.
            boolean unified = fields[1].isEmpty();
            if (unified || listsMemory(fields[1])) {
                for (String mount : mounts) {
                    lowest = Math.min(lowest, limitUnder(root, mount, unified, fields[2]));
                }
            }
        }
        return lowest;
    }

    /** proc(5) has the fields of a mount. */
    private static long limitUnder(Path root, String mount, boolean unified, String group) {
        String[] fields = mount.split(" ", -1);
        String type = fields[fields.length - 3];
        if (unified ? !type.equals("cgroup2") : !type.equals("cgroup") || !listsMemory(fields[fields.length - 1])) {
            return NO_LIMIT;
        }
        // A container sees its own group at the mount point, and may be told its name on the host.
        Path mounted = Path.of(fields[3].translateEscapes());
        Path top = root.resolve(fields[4].translateEscapes().substring(1));
        Path own = Path.of(group).startsWith(mounted) ? top.resolve(mounted.relativize(Path.of(group))) : top;
        long lowest = NO_LIMIT;
        for (Path folder = own; folder != null && folder.startsWith(top); folder = folder.getParent()) {
            for (String limit : lines(folder.resolve(unified ? "memory.max" : "memory.limit_in_bytes"))) {
                lowest = limit.matches("[0-9]{1,18}") ? Math.min(lowest, Long.parseLong(limit)) : lowest;
            }
        }
        return lowest;
    }

    private static boolean listsMemory(String controllers) {
        return List.of(controllers.split(",", -1)).contains("memory");
    }

    private static List<String> lines(Path file) {
        try {
            return Files.readAllLines(file, ISO_8859_1);
        } catch (IOException absent) {
            return List.of();
        }
    }
}
