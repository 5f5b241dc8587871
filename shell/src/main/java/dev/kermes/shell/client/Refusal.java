package dev.kermes.shell.client;

import java.io.IOException;

/** A command was held back, because it would not have run as it was meant to. */
public final class Refusal extends IOException {
    Refusal(String reason) {
        super("Not sent: " + reason);
    }
}
