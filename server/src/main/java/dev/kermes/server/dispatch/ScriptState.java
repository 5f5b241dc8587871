package dev.kermes.server.dispatch;

import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.Flag;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.dispatch.ScriptCalls.Conduct;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** What {@link Admission} needs to know of scripts: whether a request may write, and what the running one has done. */
public final class ScriptState {
    BiFunction<CommandSpec, Request, Conduct> declared = (spec, request) -> Conduct.UNDECLARED;

    /** No argument or reply of a script can be longer. */
    long memoryLimit = Long.MAX_VALUE;

    boolean allowsHarmless;

    // The running script.
    boolean readOnly;
    boolean shortOfMemory;
    boolean written;

    /** The error for other clients while it is slow. */
    @Nullable
    String busy;

    /** Whether a request is a write, or calls a script that has declared that it writes. */
    public boolean isWrite(CommandSpec spec, Request request) {
        return spec.has(Flag.WRITE)
                || (spec.has(Flag.CALLS_SCRIPT) && declared.apply(spec, request).writes());
    }

    /** Whether a request could reach the log or a replica. */
    boolean mayReplicate(CommandSpec spec, Request request) {
        return spec.mayReplicate() && !(spec.has(Flag.CALLS_SCRIPT) && declared.apply(spec, request) == Conduct.READS);
    }
}
