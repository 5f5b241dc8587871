package dev.kermes.protocol.json;

/** The input is no JSON value, or is beyond a limit. */
public final class InvalidJsonException extends RuntimeException {
    public InvalidJsonException(String reason) {
        super(reason, null, false, false);
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
