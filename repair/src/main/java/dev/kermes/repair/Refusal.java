package dev.kermes.repair;

import java.io.IOException;

/** The tool will not do what was asked, and has changed nothing. The message says why. */
public final class Refusal extends IOException {
    public Refusal(String message) {
        super(message);
    }
}
