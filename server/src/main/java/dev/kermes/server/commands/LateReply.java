package dev.kermes.server.commands;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.keyspace.Refusal;
import dev.kermes.server.types.ValueType;
import java.util.List;
import java.util.Objects;

/** The reply to a command that waits for something other than a key. Meanwhile its client runs nothing else. */
public final class LateReply {
    private final Blocking blocking;
    private final Blocking.Waiter waiter;

    /** The client must not be in a transaction or a script. */
    public LateReply(Blocking blocking, Args args, Session session) {
        this.blocking = blocking;
        // It awaits no key, so any type will do.
        blocking.park(args, List.of(), ValueType.STRING, Long.MAX_VALUE);
        waiter = Objects.requireNonNull(session.waiter);
    }

    /** Runs the rest of the command, unless the client has gone or was unblocked. It replies OK, or with the refusal. */
    public void finish(Runnable rest) {
        if (waiter.equals(waiter.session.waiter)) {
            try {
                rest.run();
                waiter.lastWord = RespWriter::ok;
                blocking.release(waiter, null);
            } catch (Refusal e) {
                blocking.release(waiter, e.reply());
            }
        }
    }
}
