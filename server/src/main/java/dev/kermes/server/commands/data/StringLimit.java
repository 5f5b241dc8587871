package dev.kermes.server.commands.data;

import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.keyspace.Refusal;

/** How long a command may make a string. */
final class StringLimit {
    /** A key and its value must fit one block together, whatever {@code proto-max-bulk-len} says. */
    private static final long CEILING = 1 << 30;

    private static final long SURELY_SAVED = 1 << 20;

    private final Config config;

    StringLimit(Config config) {
        this.config = config;
    }

    /** A log holds only what was allowed when it was written, so the setting does not apply to it. */
    long maxBytes(Keyspace keys) {
        return keys.isReplaying() ? CEILING : Math.min(config.protoMaxBulkLen.get(), CEILING);
    }

    void check(Keyspace keys, long offset, long added) {
        if (offset > maxBytes(keys) - added) {
            throw new Refusal("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
        }
        checkHeap(keys, offset + added);
    }

    /** Saving a string copies it to the heap, so one that is too long for that would make every save fail. */
    static void checkHeap(Keyspace keys, long length) {
        if (length > SURELY_SAVED
                && !keys.isReplaying()
                && length > Runtime.getRuntime().maxMemory() / 4) {
            throw new Refusal("OOM string would be longer than a quarter of the Java heap (-Xmx)");
        }
    }
}
