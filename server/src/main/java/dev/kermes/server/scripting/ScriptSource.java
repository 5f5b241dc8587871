package dev.kermes.server.scripting;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The text of a script or a library, which may start with a line such as {@code #!lua flags=no-writes}. */
record ScriptSource(Slice text) {
    private static final Slice BYTE_ORDER_MARK = Slice.of("\u00ef\u00bb\u00bf");
    private static final Slice SHEBANG = Slice.of("#!");

    ScriptSource {
        text = startsWith(text, BYTE_ORDER_MARK) ? text.part(BYTE_ORDER_MARK.length(), text.length()) : text;
    }

    /** The code, with the shebang's line end so that the numbers of lines hold. */
    Slice body() {
        return hasShebang() ? text.part(lineEnd(), text.length()) : text;
    }

    /** A script's flags, or null if it has no shebang. */
    @Nullable
    Set<CompiledScript.Flag> flags() {
        if (!hasShebang()) {
            return null;
        }
        List<String> words = words("ERR Invalid script shebang");
        if (!words.get(0).equals("#!lua")) {
            throw refusal("ERR Unexpected engine in script shebang: ", words.get(0));
        }
        Set<CompiledScript.Flag> flags = EnumSet.noneOf(CompiledScript.Flag.class);
        for (String option : words.subList(1, words.size())) {
            if (!option.startsWith("flags=")) {
                throw refusal("ERR Unknown lua shebang option: ", option);
            }
            String labels = option.substring("flags=".length());
            for (String label : labels.isEmpty() ? new String[0] : labels.split(",", -1)) {
                CompiledScript.Flag flag = CompiledScript.Flag.of(label);
                if (flag == null) {
                    throw refusal("ERR Unexpected flag in script shebang: ", label);
                }
                flags.add(flag);
            }
        }
        return flags;
    }

    String libraryName() {
        if (!hasShebang()) {
            throw new CommandException("ERR Missing library metadata");
        }
        List<String> words = words("ERR Invalid library metadata");
        String name = null;
        for (String option : words.subList(1, words.size())) {
            if (!option.toLowerCase(Locale.ROOT).startsWith("name=")) {
                throw refusal("ERR Invalid metadata value given: ", option);
            }
            if (name != null) {
                throw new CommandException("ERR Invalid metadata value, name argument was given multiple times");
            }
            name = option.substring("name=".length());
        }
        if (name == null || !Library.isName(name)) {
            throw new CommandException(name == null ? "ERR Library name was not given" : Library.BAD_NAME);
        }
        String engine = words.get(0).substring(SHEBANG.length());
        if (!engine.equalsIgnoreCase("lua")) {
            throw new CommandException("ERR Engine '" + Args.excerpt(Slice.of(engine)) + "' not found");
        }
        return name;
    }

    private boolean hasShebang() {
        return startsWith(text, SHEBANG);
    }

    private List<String> words(String invalid) {
        List<byte[]> words = lineEnd() == text.length() ? null : Quoting.split(text.part(0, lineEnd()));
        if (words == null) {
            throw new CommandException(invalid);
        }
        return words.stream().map(word -> Slice.of(word).toString()).toList();
    }

    private int lineEnd() {
        int end = 0;
        while (end < text.length() && text.at(end) != '\n') {
            end++;
        }
        return end;
    }

    private static CommandException refusal(String complaint, String word) {
        return new CommandException(complaint + Args.excerpt(Slice.of(word)));
    }

    private static boolean startsWith(Slice text, Slice start) {
        return text.length() >= start.length() && text.part(0, start.length()).equals(start);
    }
}
