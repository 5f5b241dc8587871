package dev.kermes.server.acl;

import dev.kermes.protocol.Slice;
import dev.kermes.server.commands.Session;
import dev.kermes.server.commands.User;
import dev.kermes.server.commands.Users;
import dev.kermes.server.config.Config;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** The server's users: the default one, whose password is {@code requirepass}. */
public final class Accounts implements Users {
    private final Config config;
    private final User defaultUser = new User() {
        @Override
        public String name() {
            return "default";
        }

        @Override
        public boolean needsPassword() {
            return !config.requirepass.get().isEmpty();
        }
    };

    public Accounts(Config config) {
        this.config = config;
    }

    @Override
    public User defaultUser() {
        return defaultUser;
    }

    @Override
    public @Nullable User find(String name) {
        return name.equals(defaultUser.name()) ? defaultUser : null;
    }

    @Override
    public @Nullable User authenticate(Session session, String name, Slice password) {
        boolean matches = !defaultUser.needsPassword()
                || MessageDigest.isEqual(
                        password.toBytes(), Slice.of(config.requirepass.get()).toBytes());
        return matches ? find(name) : null;
    }
}
