package dev.kermes.shell.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.StandardStreams;
import java.io.BufferedInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;

/** The three standard streams. */
public record Stdio(InputStream in, boolean inIsTerminal, OutputWriter out, OutputWriter err) {
    public static Stdio ofProcess() {
        return new Stdio(
                new FileInputStream(FileDescriptor.in),
                StandardStreams.isTerminal(0),
                new OutputWriter(new FileOutputStream(FileDescriptor.out), StandardStreams.isTerminal(1)),
                new OutputWriter(System.err, StandardStreams.isTerminal(2)));
    }

    /** The rest of the input, one char for each byte. */
    public String readAll() {
        try {
            // FileInputStream.readAllBytes seeks, which a pipe cannot.
            return new String(new BufferedInputStream(in).readAllBytes(), ISO_8859_1);
        } catch (IOException e) {
            throw new Failure("Cannot read the input", e);
        }
    }

    /** Writes a line to standard error. Each char stands for one byte. */
    public void warn(String line) {
        synchronized (err) {
            err.text(Slice.of(line)).line("");
        }
    }
}
