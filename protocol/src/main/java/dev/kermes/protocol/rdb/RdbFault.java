package dev.kermes.protocol.rdb;

import dev.kermes.protocol.files.FileFault;

/** Why an RDB file or a DUMP payload cannot be read. The reason names the key, if the fault is in one. */
public final class RdbFault extends FileFault {
    public enum Kind {
        /** The file does not start as an RDB does. */
        HEADER,
        /** A newer version, or another product's. The file may be perfectly good. */
        VERSION,
        /** Data that only a module, or a prerelease of Redis, can load. */
        UNSUPPORTED,
        /** The file ends too early, or a length reaches past its end. */
        CUT,
        DAMAGED,
        CHECKSUM
    }

    private final Kind kind;

    public RdbFault(Kind kind, String file, long offset, String reason) {
        super(file, offset, reason);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }
}
