package dev.kermes.server.config;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** One directive and its present value. */
public final class Setting<T> {
    /** Who may change it. */
    public enum Access {
        ANY_TIME,
        AT_START,
        /** It names a file to write, so CONFIG SET needs {@code enable-protected-configs}. */
        PROTECTED
    }

    private final List<String> names;
    private final Format<T> format;
    private final Access access;
    private final List<Consumer<T>> followers = new ArrayList<>(0);
    private T value;
    private boolean given;

    Setting(List<String> names, Format<T> format, T value, Access access) {
        this.names = names;
        this.format = format;
        this.value = value;
        this.access = access;
    }

    public T get() {
        return value;
    }

    /** Whether the value was chosen, and is not just the default. */
    public boolean isGiven() {
        return given;
    }

    public Access access() {
        return access;
    }

    /** The directive's name, then its older ones. */
    public List<String> names() {
        return names;
    }

    /** Passes on the value now, and after each change. A follower may refuse a change with {@link BadSetting}. */
    public void follow(Consumer<T> follower) {
        followers.add(follower);
        follower.accept(value);
    }

    public String show() {
        return format.printer().apply(value);
    }

    /** Throws {@link BadSetting} unless {@link #set} could read the text. */
    public T parse(String text) {
        return format.parser().apply(text, value);
    }

    public void set(String text) {
        value = parse(text);
        given = true;
        followers.forEach(follower -> follower.accept(value));
    }

    boolean takesSeveralWords() {
        return format.takesSeveralWords();
    }
}
