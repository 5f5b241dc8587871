package dev.kermes.repair;

import java.io.IOException;

/** The tool will not do what was asked, and has changed nothing. The message says why. */
public final class RepairRefusedException extends IOException {
    public RepairRefusedException(String message) {
        super(message);
    }
}
