package dev.kermes.protocol.resp;

/** Bytes that are not RESP. The stream cannot be read any further. */
public final class ProtocolException extends Exception {
    private final String reason;
    private final long offset;

    public ProtocolException(String reason, long offset) {
        super(reason, null, false, false);
        this.reason = reason;
        this.offset = offset;
    }

    /** Redis's words for the fault, as they follow "Protocol error: ". */
    public String reason() {
        return reason;
    }

    /** Where the fault is, counted from the first byte of the request or reply. */
    public long offset() {
        return offset;
    }
}
