package dev.kermes.repair;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What can be told of a function library without running it. It finds no fault in one that a server loads. */
public final class LibraryCode {
    private final String name;
    private final @Nullable String fault;

    /** {@code isWhole} is false if {@code code} is only the beginning. */
    public LibraryCode(Slice code, boolean isWhole) {
        String text = code.toString();
        int lineEnd = text.indexOf('\n');
        List<byte[]> words = lineEnd < 0 ? null : Quoting.split(code.part(0, lineEnd));
        boolean named = words != null
                && words.size() == 2
                && Slice.of(words.get(0)).toString().matches("(?i)(\357\273\277)?#!lua")
                && Slice.of(words.get(1)).toString().matches("(?i)name=\\w+");
        name = words != null && named ? Slice.of(words.get(1)).toString().substring("name=".length()) : "";
        if (!named) {
            fault = "a function library does not start with a line such as #!lua name=mylib";
        } else if (isWhole && !LuaText.mayCompile(text.substring(lineEnd))) {
            fault = "the code of the function library " + name + " is not Lua";
        } else {
            fault = null;
        }
    }

    public String name() {
        return name;
    }

    /** Why no server would load it, or null. */
    public @Nullable String fault() {
        return fault;
    }
}
