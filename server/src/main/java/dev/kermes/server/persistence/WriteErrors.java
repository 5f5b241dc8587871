package dev.kermes.server.persistence;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.files.SystemErrors;
import java.io.IOException;
import java.nio.file.FileSystemException;

/** Failures of the disk, as error replies give them. */
final class WriteErrors {
    private WriteErrors() {}

    /** The file comes last, so that the reply begins as Redis's does. */
    static String describe(IOException e) {
        return e instanceof FileSystemException named
                ? SystemErrors.reason(e) + " (" + named.getFile() + ")"
                : DataFiles.describe(e);
    }
}
