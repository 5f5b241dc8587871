package dev.kermes.shell.io;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** Ends the program with a line for the user. As in all of the shell, each char of the text stands for one byte. */
public final class Failure extends RuntimeException {
    private final String line;
    private final int status;

    public Failure(String line) {
        this(line, 1);
    }

    /** What could not be done, and why not. */
    public Failure(String what, Exception cause) {
        this(what + ": " + reason(cause));
    }

    /** An empty line ends the program in silence. */
    public Failure(String line, int status) {
        super(line, null, false, false);
        this.line = line;
        this.status = status;
    }

    public String line() {
        return line;
    }

    public int status() {
        return status;
    }

    /** Says where the heap ran out, and how to allow more. */
    public static String outOfMemory(String where) {
        return ("Out of memory " + where).strip() + ". Allow more with KERMES_JAVA_OPTS=-Xmx<size>.";
    }

    /** The cause in the system's words, which for some {@link IOException}s are only in the name of the class. */
    public static String reason(Exception cause) {
        if (cause instanceof NoSuchFileException) {
            return "No such file or directory";
        }
        if (cause instanceof AccessDeniedException) {
            return "Permission denied";
        }
        String reason = cause instanceof FileSystemException file ? file.getReason() : cause.getMessage();
        return Objects.requireNonNullElse(reason, cause.getClass().getSimpleName());
    }
}
