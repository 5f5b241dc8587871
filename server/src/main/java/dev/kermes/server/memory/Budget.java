package dev.kermes.server.memory;

import com.sun.management.OperatingSystemMXBean;
import io.netty.util.internal.PlatformDependent;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.function.LongSupplier;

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

    /**
     * Tells how much direct memory the JVM has left, less some for sockets. Asking the JVM for more than it has costs a
     * full collection and half a second.
     */
    public static LongSupplier spare() {
        long most = PlatformDependent.maxDirectMemory() / 16 * 15;
        BufferPoolMXBean pool = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(each -> each.getName().equals("direct"))
                .findFirst()
                .orElseThrow();
        return () -> most - pool.getTotalCapacity();
    }
}
