package dev.kermes.server.config;

/** A directive that cannot be used. The message is one line that says why. */
public final class BadSetting extends RuntimeException {
    private final String reason;

    public BadSetting(String reason) {
        super(reason, null, false, false);
        this.reason = reason;
    }

    static BadSetting wrongCount() {
        return new BadSetting("wrong number of arguments");
    }

    public String reason() {
        return reason;
    }
}
