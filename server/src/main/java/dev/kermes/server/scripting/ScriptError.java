package dev.kermes.server.scripting;

/** What a function written in Java throws to raise an error in Lua. In its text, each char stands for one byte. */
final class ScriptError extends RuntimeException {
    private final String text;
    private final boolean isReply;

    private ScriptError(String text, boolean isReply) {
        super(text, null, false, false);
        this.text = text;
        this.isReply = isReply;
    }

    /** Lua sees a string, which starts with the place in the script. */
    ScriptError(String text) {
        this(text, false);
    }

    /** Lua sees the table {@code {err = text}}. The text starts with its code, such as {@code ERR}. */
    static ScriptError reply(String text) {
        return new ScriptError(text, true);
    }

    String text() {
        return text;
    }

    boolean isReply() {
        return isReply;
    }
}
