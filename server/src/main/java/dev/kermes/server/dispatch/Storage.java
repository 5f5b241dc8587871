package dev.kermes.server.dispatch;

import dev.kermes.protocol.Slice;
import org.jspecify.annotations.Nullable;

/** What running commands needs from persistence. */
public interface Storage {
    /** The error for write commands while they could not be kept, or null. */
    @Nullable
    String writeError();

    /** Whether {@link #mustWait} can be true at present. */
    boolean mayPostpone();

    /** Whether a write to this key should wait for a later turn, because doing it now would stall everyone. */
    boolean mustWait(int database, Slice key);

    /** Hands all effects so far to the log, as durably as is configured. Returns false if that failed. */
    boolean flush();

    /** Whether the log is on, and on disk up to this position of the effects. */
    boolean isDurable(long position);

    /** A client waits for the next sync, so it should not be put off. */
    void syncSoon();
}
