package dev.kermes.shell.io;

import dev.kermes.protocol.files.SystemErrors;
import java.nio.file.FileSystemException;
import java.util.Objects;

/** Ends the program with a line for the user. As in all of the shell, each char of the text stands for one byte. */
public final class Failure extends RuntimeException {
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
        this.status = status;
    }

    public String line() {
        return reason(this);
    }

    public int status() {
        return status;
    }

    /** Says where the heap ran out, and how to allow more. */
    public static String outOfMemory(String where) {
        return ("Out of memory " + where).strip() + ". Allow more with KERMES_JAVA_OPTS=-Xmx<size>.";
    }

    /** The cause in the system's words, without the name of any file. */
    public static String reason(Exception cause) {
        return cause instanceof FileSystemException file
                ? SystemErrors.reason(file)
                : Objects.requireNonNullElse(
                        cause.getMessage(), cause.getClass().getSimpleName());
    }
}
