package dev.kermes.repair;

import dev.kermes.protocol.files.FileWindow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A bar on the terminal that follows the reading of a long file. */
public final class ProgressBar {
    private static final long LONG_FILE_BYTES = 32 << 20;
    private static final long REDRAW_NS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int WIDTH = 40;

    private final Streams streams;
    private long drawnAtNs = System.nanoTime() - REDRAW_NS;
    private boolean shown;

    ProgressBar(Streams streams) {
        this.streams = streams;
    }

    /** Opens a file whose reading moves the bar. */
    public FileWindow open(Path path) throws IOException {
        FileWindow file = FileWindow.open(path);
        file.readAhead();
        if (streams.errIsTerminal() && file.size() >= LONG_FILE_BYTES) {
            file.onSlide(offset -> draw((int) (100 * offset / file.size())));
        }
        return file;
    }

    public void erase() {
        if (shown) {
            print("");
            shown = false;
        }
    }

    private void draw(int percent) {
        if (System.nanoTime() - drawnAtNs >= REDRAW_NS) {
            int done = percent * WIDTH / 100;
            print("[" + "#".repeat(done) + ".".repeat(WIDTH - done) + "] " + percent + "%");
            drawnAtNs = System.nanoTime();
            shown = true;
        }
    }

    private void print(String line) {
        streams.err().print("\r" + line + "\033[K");
        streams.err().flush();
    }
}
