package dev.kermes.server.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The ways to look into {@link Config}, which only lists the directives. */
public abstract sealed class DirectiveTable permits Config {
    private final List<Section> sections = new ArrayList<>();
    private final Map<String, Directive> byName = new LinkedHashMap<>();
    private @Nullable Path file;
    private String pipedText = "";
    private boolean isSentinel;

    /** Whether it was started with {@code --sentinel}. */
    public boolean isSentinel() {
        return isSentinel;
    }

    /** The config file that the server was started with, as an absolute path. */
    public @Nullable Path file() {
        return file;
    }

    /** What was read from standard input or another pipe, each char a byte. */
    public String pipedText() {
        return pipedText;
    }

    public List<Section> sections() {
        return List.copyOf(sections);
    }

    /** Every setting under each of its names. */
    public Map<String, Setting<?>> byName() {
        Map<String, Setting<?>> settings = new LinkedHashMap<>();
        byName.forEach((name, directive) -> {
            if (directive instanceof Setting<?> setting) {
                settings.put(name, setting);
            }
        });
        return settings;
    }

    public @Nullable Setting<?> find(String name) {
        return directive(name) instanceof Setting<?> setting ? setting : null;
    }

    /** The names of the directives that were given and have no effect. */
    public List<String> givenInVain() {
        return sections.stream()
                .filter(Section::isInert)
                .flatMap(section -> section.directives().stream())
                .filter(directive -> directive instanceof Setting<?> setting && setting.isGiven())
                .map(Directive::name)
                .toList();
    }

    List<Directive> directives() {
        return byName.values().stream().distinct().toList();
    }

    @Nullable
    Directive directive(String name) {
        return byName.get(name.toLowerCase(Locale.ROOT));
    }

    void setFile(Path file) {
        this.file = file;
    }

    void makeSentinel() {
        isSentinel = true;
    }

    void addPipedText(String text) {
        pipedText += text + "\n";
    }

    Section section(String title) {
        return enter(new Section(title, false, byName));
    }

    Section inertSection(String title) {
        return enter(new Section(title, true, byName));
    }

    private Section enter(Section section) {
        sections.add(section);
        return section;
    }
}
