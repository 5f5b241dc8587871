package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.CommandEncoder;
import dev.kermes.protocol.resp.Request;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The commands that would repeat the changes made so far, on their way to the log. A command that changed something is
 * logged as it came, unless its handler calls {@link #log} because a replay would give another result. Effects use only
 * commands that Redis 7.0 knows, wherever those can say it.
 */
public final class Effects {
    /** Where effects go. */
    public interface Sink {
        /** Takes one command in RESP. The slice is valid only during the call. */
        void append(int database, Slice command);

        void beginTransaction();

        void endTransaction();
    }

    private final Slice view = new Slice();
    private final CommandEncoder encoder = new CommandEncoder();
    private @Nullable Sink sink;
    private int database;
    private boolean supplied;
    private boolean muted;
    private int transactionDepth;
    private long position;

    /** Call it between transactions. */
    public void setSink(@Nullable Sink sink) {
        assert transactionDepth == 0;
        this.sink = sink;
    }

    /** Logs this in place of the running command. Calls add up: put several in a transaction. */
    public void log(String command, Slice... arguments) {
        log(command, Arrays.asList(arguments));
    }

    public void log(String command, List<Slice> arguments) {
        supplied = true;
        if (sink != null && !muted) {
            append(sink, database, encoder.encode(command, arguments));
        }
    }

    /** A script can keep its writes out of the log. Keys that expire meanwhile are still logged. */
    public void setMuted(boolean muted) {
        this.muted = muted;
    }

    /** False if effects go nowhere, and so need not be worked out. */
    public boolean isLogging() {
        return sink != null;
    }

    /** How many effects have gone to a sink. */
    public long position() {
        return position;
    }

    public boolean inTransaction() {
        return transactionDepth > 0;
    }

    /** The effects from here to {@link #endTransaction} are replayed all together, or not at all. Calls may nest. */
    public void beginTransaction() {
        if (transactionDepth++ == 0 && sink != null) {
            sink.beginTransaction();
        }
    }

    public void endTransaction() {
        if (--transactionDepth == 0 && sink != null) {
            sink.endTransaction();
        }
    }

    /** Logs a command that changed something as it came, unless its handler has logged something else. */
    public void logUnlessSupplied(Request request) {
        if (!supplied && sink != null && !muted) {
            append(sink, database, request.encoded(view));
        }
    }

    void begin(int database) {
        this.database = database;
        supplied = false;
    }

    /** A key went of its own accord, which is no effect of the running command. */
    void logRemoval(int database, Slice key) {
        if (sink != null) {
            append(sink, database, encoder.encode("DEL", List.of(key)));
        }
    }

    private void append(Sink to, int database, Slice command) {
        position++;
        to.append(database, command);
    }

    /** As {@link #logRemoval}, for a field of a hash. */
    void logFieldRemoval(int database, Slice key, Slice field) {
        if (sink != null) {
            sink.append(database, encoder.encode("HDEL", List.of(key, field)));
        }
    }
}
