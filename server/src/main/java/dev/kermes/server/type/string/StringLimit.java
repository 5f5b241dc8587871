package dev.kermes.server.type.string;

import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Keyspace;

/** How long a command may make a string. */
final class StringLimit {
    /** A key and its value must fit one block together, whatever {@code proto-max-bulk-len} says. */
    private static final long CEILING = 1 << 30;

    private final Config config;
    private final long heapShare;

    StringLimit(Config config, long heapShare) {
        this.heapShare = heapShare;
        this.config = config;
    }

    /** A log holds only what was allowed when it was written, so the setting does not apply to it. */
    long maxBytes(Keyspace keys) {
        return keys.isReplaying() ? CEILING : Math.min(config.protoMaxBulkLen.get(), CEILING);
    }

    void check(Keyspace keys, long offset, long added) {
        if (offset > maxBytes(keys) - added) {
            throw new CommandException("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
        }
        checkHeap(keys, offset + added);
    }

    /** A string passes through the heap when it is logged as a whole, as after a failed command. */
    void checkHeap(Keyspace keys, long length) {
        if (length > heapShare && !keys.isReplaying()) {
            throw new CommandException(
                    "OOM string would be longer than the Java heap (-Xmx) allows: " + heapShare + " bytes");
        }
    }
}
