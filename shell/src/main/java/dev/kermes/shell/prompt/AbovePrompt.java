package dev.kermes.shell.prompt;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.function.Consumer;

/** Passes output on in whole lines, so that the editor can put them above the line that is being typed. */
final class AbovePrompt extends ByteArrayOutputStream {
    private final Consumer<String> lines;

    AbovePrompt(Consumer<String> lines) {
        this.lines = lines;
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
        int whole = length;
        while (whole > 0 && bytes[offset + whole - 1] != '\n') {
            whole--;
        }
        if (whole > 0) {
            super.write(bytes, offset, whole);
            flush();
        }
        super.write(bytes, offset + whole, length - whole);
    }

    @Override
    public synchronized void flush() {
        // After Ctrl-C, the rest of a long reply is not wanted.
        if (size() > 0 && !Thread.currentThread().isInterrupted()) {
            lines.accept(toString(UTF_8));
        }
        reset();
    }
}
