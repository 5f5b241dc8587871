package dev.kermes.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The files under /proc and /sys from which a process learns its memory limit, as various hosts have them. */
public enum FakeControlGroups {
    SERVICE_IN_A_LIMITED_SLICE(
            300 << 20,
            "0::/apps.slice/kermes.service",
            "/ /sys/fs/cgroup rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate",
            Map.of("apps.slice/memory.max", "314572800", "apps.slice/kermes.service/memory.max", "max")),
    CONTAINER_WITH_ITS_OWN_NAMESPACE(
            512 << 20, "0::/", "/ /sys/fs/cgroup ro - cgroup2 cgroup rw", Map.of("memory.max", "536870912")),
    CONTAINER_UNDER_VERSION_1(
            256 << 20,
            "5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n0::/",
            "/docker/abc /sys/fs/cgroup/memory ro master:17 - cgroup cgroup rw,memory",
            Map.of("memory/memory.limit_in_bytes", "268435456")),
    PARENT_UNDER_VERSION_1(
            400 << 20,
            "4:hugetlb,memory:/a b/c",
            "/ /sys/fs/cgroup/memory rw - cgroup cgroup rw,hugetlb,memory",
            Map.of(
                    "memory/memory.limit_in_bytes", "9223372036854771712",
                    "memory/a b/memory.limit_in_bytes", "419430400",
                    "memory/a b/c/memory.limit_in_bytes", "1073741824")),
    UNLIMITED(
            Long.MAX_VALUE,
            "0::/user.slice",
            "/ /sys/fs/cgroup rw - cgroup2 cgroup2 rw",
            Map.of("user.slice/memory.max", "max", "other.slice/memory.max", "1048576"));

    public final long limit;
    private final String groups;
    private final String mount;

    @SuppressWarnings("ImmutableEnumChecker") // Map.of is immutable.
    private final Map<String, String> files;

    FakeControlGroups(long limit, String groups, String mount, Map<String, String> files) {
        this.limit = limit;
        this.groups = groups;
        this.mount = mount;
        this.files = files;
    }

    /** Writes the files into a folder that stands for /. */
    public void writeTo(Path root) throws IOException {
        write(root.resolve("proc/meminfo"), "MemTotal:       16384000 kB");
        write(root.resolve("proc/self/cgroup"), groups);
        write(root.resolve("proc/self/mountinfo"), "21 1 254:0 / / rw - ext4 /dev/vda rw\n30 21 0:26 " + mount);
        for (Map.Entry<String, String> file : files.entrySet()) {
            write(root.resolve("sys/fs/cgroup").resolve(file.getKey()), file.getValue());
        }
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text + "\n");
    }
}
