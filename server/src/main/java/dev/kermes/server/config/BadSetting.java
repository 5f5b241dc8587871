package dev.kermes.server.config;

import dev.kermes.protocol.files.DataFiles;
import java.io.IOException;

/** A directive that cannot be used. The message is one line that says why. */
public final class BadSetting extends RuntimeException {
    private final String reason;

    public BadSetting(String reason) {
        super(reason, null, false, false);
        this.reason = reason;
    }

    /** One line for a person, from this exception or from a failure of a file. */
    public static String reasonOf(Exception e) {
        return e instanceof IOException io ? DataFiles.describe(io) : String.valueOf(e.getMessage());
    }

    static BadSetting wrongCount() {
        return new BadSetting("wrong number of arguments");
    }

    public String reason() {
        return reason;
    }
}
