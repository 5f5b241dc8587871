package dev.kermes.shell.client;

import java.io.IOException;

/** A command was held back, because it would not have run as it was meant to. */
public final class NotSentException extends IOException {
    NotSentException(String reason) {
        super("Not sent: " + reason);
    }
}
