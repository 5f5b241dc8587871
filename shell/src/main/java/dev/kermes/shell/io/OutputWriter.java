package dev.kermes.shell.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.DataFiles;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Buffered output that, unlike {@code System.out}, ends the program when it cannot be written. */
public final class OutputWriter {
    /** What a shell reports for a program that SIGPIPE ended. */
    private static final int READER_GONE = 128 + 13;

    private static final int FILE_TYPE = 0170000;
    private static final int PIPE = 0010000;
    private static final int SOCKET = 0140000;

    private final OutputStream sink;
    private final boolean terminal;
    private final byte[] buffer = new byte[16 << 10];
    private int size;

    public OutputWriter(OutputStream sink, boolean terminal) {
        this.sink = sink;
        this.terminal = terminal;
    }

    /** An output that leads nowhere. */
    public static OutputWriter discarding() {
        return new OutputWriter(OutputStream.nullOutputStream(), false);
    }

    /** Whether the user lets a terminal be sent colours. */
    public static boolean isColourWanted() {
        return System.getenv().getOrDefault("NO_COLOR", "").isEmpty() && !"dumb".equals(System.getenv("TERM"));
    }

    public boolean isTerminal() {
        return terminal;
    }

    public OutputWriter write(char ascii) {
        if (size == buffer.length) {
            drain();
        }
        buffer[size++] = (byte) ascii;
        return this;
    }

    /** The shell's own text, in UTF-8. */
    public OutputWriter write(String text) {
        return write(Slice.of(text.getBytes(UTF_8)));
    }

    /** Bytes as they are. */
    public OutputWriter write(Slice bytes) {
        for (int done = 0; done < bytes.length(); ) {
            if (size == buffer.length) {
                drain();
            }
            int step = Math.min(bytes.length() - done, buffer.length - size);
            System.arraycopy(bytes.array(), bytes.offset() + done, buffer, size, step);
            size += step;
            done += step;
        }
        return this;
    }

    /** Someone else's bytes: as they are, except that a terminal gets no control characters. */
    public OutputWriter text(Slice bytes) {
        if (!terminal) {
            return write(bytes);
        }
        for (int at = 0, end; at < bytes.length() && !Thread.currentThread().isInterrupted(); at = end) {
            end = pieceEnd(bytes, at);
            write(SafeText.printable(bytes.part(at, end)));
        }
        return this;
    }

    /** Someone else's bytes in quotes: ASCII as in redis-cli, except that a terminal shows UTF-8. */
    public OutputWriter quoted(Slice bytes) {
        write('"');
        for (int at = 0, end; at < bytes.length() && !Thread.currentThread().isInterrupted(); at = end) {
            end = pieceEnd(bytes, at);
            String quoted = terminal ? SafeText.quote(bytes.part(at, end)) : Quoting.quote(bytes.part(at, end));
            write(quoted.substring(1, quoted.length() - 1));
        }
        return write('"');
    }

    /** Writes a line of the shell's own text, and flushes it. */
    public void line(String text) {
        write(text).write('\n').flush();
    }

    public void flush() {
        drain();
        try {
            sink.flush();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** A large value is escaped in pieces, so that it needs no more memory. A character or a CRLF stays whole. */
    private int pieceEnd(Slice bytes, int start) {
        int end = SafeText.boundary(bytes, start + buffer.length);
        return end < bytes.length() && bytes.at(end) == '\n' ? end + 1 : end;
    }

    private void drain() {
        int count = size;
        size = 0;
        try {
            sink.write(buffer, 0, count);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private Failure failure(IOException cause) {
        return sink instanceof FileOutputStream && isPipe()
                ? new Failure("", READER_GONE)
                : new Failure("Cannot write the output", cause);
    }

    /** Standard output, if it is a pipe, fails only once its reader has left. The exception's words vary. */
    private static boolean isPipe() {
        try {
            Path output = Path.of("/dev/stdout");
            int type = DataFiles.isPosix(output) ? (Integer) Files.getAttribute(output, "unix:mode") & FILE_TYPE : 0;
            return type == PIPE || type == SOCKET;
        } catch (IOException e) {
            return false;
        }
    }
}
