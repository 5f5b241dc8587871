package dev.kermes.repair;

import dev.kermes.protocol.StandardStreams;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;

/** The standard streams of a tool. Unlike {@code System.out}, {@code out} reports a full disk or a closed pipe. */
public record Streams(InputStream in, OutputStream out, PrintStream err, boolean errIsTerminal) {
    /** Java cannot tell whether stderr alone is a terminal, so the launcher does. */
    public static Streams standard() {
        boolean terminal = StandardStreams.isTerminal(2);
        return new Streams(System.in, new FileOutputStream(FileDescriptor.out), System.err, terminal);
    }
}
