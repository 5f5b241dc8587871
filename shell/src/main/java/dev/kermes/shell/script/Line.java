package dev.kermes.shell.script;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Request;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a line of a script or of the prompt says: a command, which a number before it repeats. */
public record Line(long repeat, Request command) {
    /** Returns null for bad quoting. A blank line gives a command of no words. */
    public static @Nullable Line parse(Slice text) {
        List<byte[]> words = Quoting.split(text);
        if (words == null) {
            return null;
        }
        long repeat = words.size() > 1 ? Integers.parse(Slice.of(words.get(0))) : Integers.INVALID;
        return repeat == Integers.INVALID
                ? new Line(1, Request.of(words))
                : new Line(repeat, Request.of(words.subList(1, words.size())));
    }

    public boolean isBlank() {
        return command.count() == 0;
    }
}
