package dev.kermes.protocol.aof;

/**
 * How the reading of one AOF file ended.
 *
 * @param soundBytes the length of the part that can be trusted, which ends between transactions: where to cut
 * @param offset where the fault is; for a clean file, its size
 * @param reason what the fault is, safe to print
 */
public record Verdict(Kind kind, String file, long soundBytes, long offset, String reason) {
    public enum Kind {
        CLEAN,
        /** What a crash leaves: a cut command or line, zeros, or an unfinished transaction, with nothing after it. */
        TORN,
        /** Bytes have changed, and good commands may follow. Commands already read may be wrong: do not serve them. */
        DAMAGED,
        /** A well-formed command that the catalogue lacks. It may be a good Redis command. */
        UNKNOWN_COMMAND
    }

    /** The file, the offset and the reason, in one line. */
    public String message() {
        return file + ", offset " + offset + ": " + reason;
    }
}
