package dev.kermes.server.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.server.persistence.DiskModel.Image;
import dev.kermes.server.persistence.DiskModel.Loss;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Collects what a power cut could leave at each file operation of a run, and then starts a server on each. */
final class PowerCuts {
    /** {@code promised} is the number of {@link Ledger} transactions that must be there. */
    private record Cut(String moment, int promised) {}

    private final FaultyDisk disk;
    private final Random random = new Random(4);
    private final Map<Image, Cut> cuts = new LinkedHashMap<>();
    private int promised;
    private int written;

    PowerCuts(FaultyDisk disk) {
        this.disk = disk;
    }

    /** From now on the power is cut before every operation. */
    void watch() {
        disk.watch((operation, path) -> cut("before " + operation + " of " + path.getFileName()));
    }

    /** So many transactions must survive a power cut from now on. */
    synchronized void promise(int count) {
        promised = count;
    }

    /** So many must survive the death of the process alone. */
    synchronized void promiseWritten(int count) {
        written = count;
    }

    synchronized void cut(String moment) {
        for (Loss loss : Loss.values()) {
            int count = loss == Loss.NONE ? Math.max(promised, written) : promised;
            cuts.merge(
                    disk.after(loss, random),
                    new Cut(moment + ", losing " + loss, count),
                    (old, next) -> next.promised > old.promised ? next : old);
        }
    }

    /** All that the cuts so far could have left. */
    synchronized List<Image> images() {
        return List.copyOf(cuts.keySet());
    }

    /** Each server must start, hold what was promised, and keep a further write. */
    void verify(Path scratch, String... options) throws IOException {
        cut("at the end");
        for (var entry : cuts.entrySet()) {
            Path folder = Files.createTempDirectory(scratch, "cut");
            entry.getKey().writeTo(folder);
            try {
                int count;
                try (TestServer server = new FaultyDisk(folder).serve(options)) {
                    count = Ledger.audit(server);
                    assertThat(count).isGreaterThanOrEqualTo(entry.getValue().promised);
                    assertThat(Ledger.post(server.client(), count + 1)).isTrue();
                }
                try (TestServer server = new FaultyDisk(folder).serve(options)) {
                    assertThat(Ledger.audit(server)).isEqualTo(count + 1);
                }
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError(entry.getValue() + " left " + entry.getKey() + ": " + e.getMessage(), e);
            }
        }
    }
}
