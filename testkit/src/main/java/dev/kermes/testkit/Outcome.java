package dev.kermes.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** What a finished program left for a script to see. Each char stands for one byte. */
public record Outcome(int status, String out, String err) {
    public static Outcome of(String stdin, String... command) {
        return of(stdin, new ProcessBuilder(command));
    }

    public static Outcome of(String stdin, ProcessBuilder builder) {
        try {
            Path in = Files.writeString(Files.createTempFile("stdin", ""), stdin, ISO_8859_1);
            Path out = Files.createTempFile("stdout", "");
            Path err = Files.createTempFile("stderr", "");
            Process process = builder.redirectInput(in.toFile())
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile())
                    .start();
            try {
                process.onExit().orTimeout(4, TimeUnit.MINUTES).join();
                return new Outcome(
                        process.exitValue(), Files.readString(out, ISO_8859_1), Files.readString(err, ISO_8859_1));
            } finally {
                process.destroyForcibly();
                Files.delete(in);
                Files.delete(out);
                Files.delete(err);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
