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

    public static long bytes() {
        // In a container, the JVM reports the cgroup's limit here.
        long machine = ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
        long direct =
                Math.min(machine - Runtime.getRuntime().maxMemory() - JVM_BYTES, PlatformDependent.maxDirectMemory());
        return Math.max(direct - direct / 8, LEAST_BYTES); // Sockets' buffers are direct memory too.
    }
}
