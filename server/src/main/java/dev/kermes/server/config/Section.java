package dev.kermes.server.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The directives that the manual lists under one heading. */
public final class Section {
    private final String title;
    private final boolean inert;
    private final Map<String, Directive> byName;
    private final List<Directive> directives = new ArrayList<>();

    Section(String title, boolean inert, Map<String, Directive> byName) {
        this.title = title;
        this.inert = inert;
        this.byName = byName;
    }

    public String title() {
        return title;
    }

    /** Whether its settings are kept, and change nothing. */
    public boolean isInert() {
        return inert;
    }

    public List<Directive> directives() {
        return List.copyOf(directives);
    }

    /** Spaces separate the names, and the default is written as in a config file. */
    <T> Setting<T> add(String names, ValueFormat<T> format, String defaultText, String meaning) {
        return enter(new Setting<>(ValueFormat.words(names), format, defaultText, meaning));
    }

    Repeated addRepeated(String name, int minWords, int maxWords, String meaning) {
        return enter(new Repeated(name, minWords, maxWords, meaning));
    }

    private <D extends Directive> D enter(D directive) {
        directives.add(directive);
        for (String name : directive.names()) {
            Directive earlier = byName.put(name, directive);
            assert earlier == null : name;
        }
        return directive;
    }
}
