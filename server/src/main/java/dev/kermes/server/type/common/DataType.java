package dev.kermes.server.type.common;

import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.server.value.Encoding;
import dev.kermes.server.value.Value;
import dev.kermes.server.value.ValueType;

/** A type together with its commands: the one class of its folder that the server is told of. */
public abstract class DataType<T extends Value> extends ValueType<T> {
    protected DataType(String label, RdbEncoding rdbEncoding, Encoding... encodings) {
        super(label, rdbEncoding, encodings);
    }

    /** Adds the type's commands to one server, and follows the directives that concern it. */
    public abstract void register(CommandContext context);
}
