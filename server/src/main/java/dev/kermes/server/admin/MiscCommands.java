package dev.kermes.server.admin;

import dev.kermes.server.command.Handlers;
import dev.kermes.server.dispatch.ScriptCalls;
import java.time.Instant;
import java.time.InstantSource;

/** TIME and LOLWUT. */
public final class MiscCommands {
    private MiscCommands() {}

    public static void register(Handlers handlers, ScriptCalls scripts, InstantSource clock) {
        handlers.add("LOLWUT", Lolwut::run);
        handlers.add("TIME", (args, keys, reply) -> {
            Instant now = scripts.time(clock.instant());
            reply.array(2);
            reply.bulk(now.getEpochSecond());
            reply.bulk(now.getNano() / 1000);
        });
    }
}
