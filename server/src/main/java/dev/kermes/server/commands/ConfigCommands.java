package dev.kermes.server.commands;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.Setting;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.keyspace.Refusal;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** CONFIG and its subcommands. */
final class ConfigCommands {
    private final Config config;
    private final Stats stats;

    ConfigCommands(Config config, Stats stats) {
        this.config = config;
        this.stats = stats;
    }

    void register(Handlers handlers) {
        handlers.add("CONFIG GET", this::get);
        handlers.addForSession("CONFIG SET", this::set);
        handlers.add("CONFIG RESETSTAT", (args, keys, reply) -> {
            stats.reset();
            keys.counters().reset();
            reply.ok();
        });
    }

    private void get(Args args, Keyspace keys, RespWriter reply) {
        Map<String, String> found = new LinkedHashMap<>();
        for (Slice given : args.from(2)) {
            Slice pattern = Slice.of(given.toString().toLowerCase(Locale.ROOT));
            Glob glob = new Glob(pattern);
            config.byName().forEach((name, setting) -> {
                if (glob.matches(Slice.of(name))) {
                    // A name that was spelled out comes back in the same letter case.
                    found.put(name.equals(pattern.toString()) ? given.toString() : name, setting.show());
                }
            });
        }
        reply.map(found.size());
        found.forEach((name, value) -> {
            reply.bulk(name);
            reply.bulk(value);
        });
    }

    private void set(Args args, Session session, RespWriter reply) {
        if (args.count() % 2 != 0) {
            throw Refusal.syntax();
        }
        Map<Setting<?>, String> wanted = new LinkedHashMap<>();
        for (int i = 2; i < args.count(); i += 2) {
            Setting<?> setting = config.find(args.excerpt(i));
            if (setting == null) {
                throw new Refusal(
                        "ERR Unknown option or number of arguments for CONFIG SET - '" + args.excerpt(i) + "'");
            }
            try {
                checkAccess(setting, session);
                setting.parse(args.text(i + 1));
            } catch (BadSetting e) {
                throw failure(args.text(i), e.reason());
            }
            if (wanted.put(setting, args.text(i + 1)) != null) {
                throw failure(args.text(i), "duplicate parameter");
            }
        }
        apply(wanted);
        reply.ok();
    }

    private void checkAccess(Setting<?> setting, Session session) {
        if (setting.access() == Setting.Access.AT_START) {
            throw new BadSetting("can't set immutable config");
        }
        if (setting.access() == Setting.Access.PROTECTED && !session.isPermitted(config.enableProtectedConfigs.get())) {
            throw new BadSetting("can't set protected config");
        }
    }

    private static void apply(Map<Setting<?>, String> wanted) {
        Map<Setting<?>, String> before = new LinkedHashMap<>();
        wanted.forEach((setting, text) -> {
            before.put(setting, setting.show());
            try {
                setting.set(text);
            } catch (BadSetting e) {
                before.forEach(Setting::set);
                throw failure(setting.names().get(0), e.reason());
            }
        });
    }

    private static Refusal failure(String name, String reason) {
        return new Refusal("ERR CONFIG SET failed (possibly related to argument '" + name + "') - " + reason);
    }
}
