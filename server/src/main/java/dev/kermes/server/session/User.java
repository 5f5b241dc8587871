package dev.kermes.server.session;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.resp.Request;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Whom a session acts as. It stays the same object while its rights change. */
public interface User {
    /** For commands that come from a file, which were let in when they first ran. */
    User SYSTEM = new User() {};

    /** Where a command was asked for, which decides the words of a refusal and what ACL LOG says. */
    enum Context {
        TOPLEVEL,
        /** While it is queued. */
        MULTI,
        /** When its turn comes in EXEC. */
        EXEC,
        /** In a script or a function, which ACL LOG does not tell apart. */
        LUA
    }

    default String name() {
        return "(superuser)";
    }

    default boolean isEnabled() {
        return true;
    }

    /** False if any password will do. */
    default boolean needsPassword() {
        return false;
    }

    /** False if it may run any command on any key and channel, so that nothing need be asked. */
    default boolean isRestricted() {
        return false;
    }

    /** Only asks, and records nothing. The request must have a count of words that the command accepts. */
    default boolean mayRun(CommandSpec spec, Request request, int database) {
        return true;
    }

    /** Whether it may run the request even if that goes on to read keys that it does not name. */
    default boolean mayRunOnAnyKey(CommandSpec spec, Request request, int database) {
        return true;
    }

    /** Whether any command could let it read the key. */
    default boolean mayRead(Slice key) {
        return true;
    }

    /** The keys that a request may read without naming them. */
    default Predicate<Slice> readableKeys(CommandSpec spec, Request request, int database) {
        return key -> true;
    }

    /** Whether it may run any command that adds data. */
    default boolean mayStore() {
        return true;
    }

    /** What {@link Session#refusal} answers. */
    default @Nullable String refusal(Session session, CommandSpec spec, Request request, Context context) {
        return null;
    }
}
