package dev.kermes.server.memory;

import com.sun.management.OperatingSystemMXBean;
import io.netty.util.internal.PlatformDependent;
import java.lang.management.ManagementFactory;

/** How much memory the data may take, so that it is Kermes that refuses more, and not the JVM or the kernel. */
public final class Budget {
    /** The JVM's code, classes and stacks. */
    private static final long JVM_BYTES = 96 << 20;

    private static final long LEAST_BYTES = 16 << 20;

    private Budget() {}

    /** In a container, this is the cgroup's limit. */
    public static long machineBytes() {
        return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
    }

    public static long bytes() {
        long direct = Math.min(
                machineBytes() - Runtime.getRuntime().maxMemory() - JVM_BYTES, PlatformDependent.maxDirectMemory());
        return Math.max(direct - direct / 8, LEAST_BYTES); // Sockets' buffers are direct memory too.
    }
}
