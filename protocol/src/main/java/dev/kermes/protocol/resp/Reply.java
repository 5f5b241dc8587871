package dev.kermes.protocol.resp;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;
import java.util.List;

/**
 * One reply as a client sees it. It owns its bytes.
 *
 * @param text a scalar as the server spelled it, and empty for the rest; a verbatim string lacks its format
 * @param items the items of an aggregate; for a map, its keys and values in turn
 */
public record Reply(Type type, Slice text, List<Reply> items) {
    /** RESP2's null string and null array are both {@link #NULL}, and RESP3's two kinds of error {@link #ERROR}. */
    public enum Type {
        STATUS,
        ERROR,
        INTEGER,
        STRING,
        NULL,
        DOUBLE,
        BOOLEAN,
        BIG_NUMBER,
        VERBATIM,
        ARRAY,
        MAP,
        SET,
        PUSH
    }

    public boolean isError() {
        return type == Type.ERROR;
    }

    /** Whether this is an error whose text begins so. */
    public boolean isError(String start) {
        return isError() && string().startsWith(start);
    }

    public boolean isTrue() {
        return type == Type.BOOLEAN && text.at(0) == 't';
    }

    /** The text, one char for each byte. */
    public String string() {
        return text.toString();
    }

    /** The text as a number, or {@link Integers#INVALID}. */
    public long integer() {
        return Integers.parse(text);
    }

    /** An item, or a null reply if there are too few. */
    public Reply item(int index) {
        return index < items.size() ? items.get(index) : empty(Type.NULL);
    }

    /** The value for a key in a map, or in the flat array that RESP2 has for one; a null reply if it is absent. */
    public Reply field(String key) {
        for (int i = 0; i < items.size(); i += 2) {
            if (items.get(i).string().equals(key)) {
                return item(i + 1);
            }
        }
        return empty(Type.NULL);
    }

    static Reply empty(Type type) {
        return new Reply(type, new Slice(), List.of());
    }
}
