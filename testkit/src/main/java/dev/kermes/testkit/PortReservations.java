package dev.kermes.testkit;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Shares ports out among JVMs that run tests at the same time. Each locks a port's byte in one file, until it ends. The
 * ports lie, with their cluster bus ports 10,000 higher, below those that the kernel hands out.
 */
final class PortReservations {
    private static final int FIRST = 10_000;
    private static final int COUNT = 10_000;
    private static final Map<Integer, FileLock> HELD = new HashMap<>();
    private static final FileChannel FILE = open();

    private PortReservations() {}

    static synchronized int next() {
        return ThreadLocalRandom.current()
                .ints(COUNT, FIRST, FIRST + COUNT)
                .filter(port -> !HELD.containsKey(port) && reserve(port) && ServerProcess.isFree(port))
                .findFirst()
                .orElseThrow();
    }

    private static boolean reserve(int port) {
        try {
            FileLock lock = FILE.tryLock(port, 1, false);
            if (lock != null) {
                HELD.put(port, lock);
            }
            return lock != null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static FileChannel open() {
        String name = "kermes-test-ports-" + System.getProperty("user.name");
        try {
            return FileChannel.open(Path.of(System.getProperty("java.io.tmpdir"), name), CREATE, WRITE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
