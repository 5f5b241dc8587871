package dev.kermes.server.type.json;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.Utf8Check;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import org.jspecify.annotations.Nullable;

/** The module's errors that several commands share. */
final class JsonErrors {
    private JsonErrors() {}

    static CommandException noKey() {
        return new CommandException("ERR could not perform this operation on a key that doesn't exist");
    }

    static CommandException noPath() {
        return new CommandException("ERR Path does not exist");
    }

    static CommandException noPathOr(String complaint) {
        return new CommandException("ERR Path does not exist or " + complaint);
    }

    static CommandException wrongType(Node.Type expected) {
        return new CommandException("WRONGTYPE wrong type of path value - expected " + expected.label);
    }

    /** Returns the text, if it is UTF-8. */
    static Slice requireUtf8(Slice text) {
        if (!Utf8Check.isValid(text)) {
            throw new CommandException("Couldn't parse as UTF-8 string");
        }
        return text;
    }

    static Node requireMatch(@Nullable Node match) {
        if (match == null) {
            throw noPath();
        }
        return match;
    }

    /** The word after an option. */
    static Slice requireValue(Args args, int index) {
        if (index >= args.count()) {
            throw args.wrongCount();
        }
        return requireUtf8(args.get(index));
    }

    static long requireInteger(Slice text) {
        if (!Integers.isInteger(text)) {
            throw new CommandException("Couldn't parse as integer");
        }
        return Integers.parse(text);
    }
}
