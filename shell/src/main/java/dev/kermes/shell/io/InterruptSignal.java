package dev.kermes.shell.io;

import org.jline.utils.Signals;

/** Lets a long job print its summary after Ctrl-C. A second Ctrl-C ends the program at once. */
public final class InterruptSignal {
    /** The exit status of a program that it has cut short. */
    public static final int STATUS = 128 + 2;

    private volatile boolean happened;

    public InterruptSignal() {
        Signals.register("INT", () -> {
            happened = true;
            Signals.registerDefault("INT");
        });
    }

    public boolean happened() {
        return happened;
    }
}
