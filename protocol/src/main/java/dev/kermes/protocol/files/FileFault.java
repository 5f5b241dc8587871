package dev.kermes.protocol.files;

import java.io.IOException;

/** Bytes that break a file's format. The message names the file, the offset and the reason, and is safe to print. */
public class FileFault extends IOException {
    private final long offset;
    private final String reason;

    public FileFault(String file, long offset, String reason) {
        super(file + ", offset " + offset + ": " + reason);
        this.offset = offset;
        this.reason = reason;
    }

    public long offset() {
        return offset;
    }

    public String reason() {
        return reason;
    }

    /** A fault is a finding about a file, and a salvage meets millions of them. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
