package dev.kermes.server.value;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import java.io.IOException;

/** Data that is sound as a file, but that cannot be loaded. */
public class UnloadableException extends IOException {
    /** A key or member that comes twice, or the like, which is damage that a salvage mends. */
    public static final class Inconsistent extends UnloadableException {
        public Inconsistent(Slice key, String complaint) {
            super("the key " + Quoting.quote(key.part(0, Math.min(key.length(), 200))) + " " + complaint);
        }
    }

    public UnloadableException(String reason) {
        super(reason);
    }
}
