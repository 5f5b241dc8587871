package dev.kermes.server.config;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** New values for several settings, of which all take effect or none. */
public final class Change {
    /** Why nothing was changed, and the setting that is to blame. */
    public static final class Failed extends Exception {
        private final String name;
        private final String reason;

        private Failed(Setting<?> setting, String reason) {
            super(reason, null, false, false);
            this.name = setting.name();
            this.reason = reason;
        }

        public String name() {
            return name;
        }

        public String reason() {
            return reason;
        }
    }

    private final Map<Setting<?>, String> wanted = new LinkedHashMap<>();

    /** Throws {@link BadSetting} if the text is no value of the setting, or the setting is here already. */
    public void add(Setting<?> setting, String text) {
        if (wanted.put(setting, text) != null) {
            throw new BadSetting("duplicate parameter");
        }
        setting.parse(text);
    }

    /** A certificate and its key must change together, so followers are told only once all values are in place. */
    public void apply() throws Failed {
        List<Runnable> undo = new ArrayList<>();
        wanted.forEach((setting, text) -> undo.add(setting.assign(text)));
        List<Setting<?>> told = new ArrayList<>();
        List<Setting<?>> order = new ArrayList<>(wanted.keySet());
        // It replaces all of the default user's passwords, which its old value would not bring back.
        order.sort(Comparator.comparing(setting -> setting.name().equals("requirepass")));
        for (Setting<?> setting : order) {
            told.add(setting);
            try {
                setting.announce();
            } catch (BadSetting e) {
                undo.forEach(Runnable::run);
                throw new Failed(setting, e.reason() + goBack(told));
            }
        }
    }

    /** Returns a note on each old value that no longer works, as when its port has been taken meanwhile. */
    private static String goBack(List<Setting<?>> settings) {
        StringBuilder notes = new StringBuilder();
        for (Setting<?> setting : settings) {
            try {
                setting.announce();
            } catch (BadSetting e) {
                notes.append(" (and restoring " + setting.name() + " failed: " + e.reason() + ")");
            }
        }
        return notes.toString();
    }
}
