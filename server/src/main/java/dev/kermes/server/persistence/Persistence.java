package dev.kermes.server.persistence;

import dev.kermes.protocol.Slice;
import dev.kermes.server.commands.Storage;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import org.jspecify.annotations.Nullable;

/** Keeps nothing, and refuses to promise otherwise. */
public final class Persistence implements Storage {
    public Persistence(Config config) {
        config.appendonly.follow(on -> {
            if (on) {
                throw new BadSetting("This build has no append-only file");
            }
        });
    }

    @Override
    public @Nullable String writeError() {
        return null;
    }

    @Override
    public boolean mayPostpone() {
        return false;
    }

    @Override
    public boolean mustWait(int database, Slice key) {
        return false;
    }

    @Override
    public boolean flush() {
        return true;
    }
}
