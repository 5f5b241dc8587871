package dev.kermes.server;

import dev.kermes.protocol.Version;
import dev.kermes.server.commands.Commands;
import dev.kermes.server.commands.Dispatcher;
import dev.kermes.server.commands.data.DataCommands;
import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.Compactor;
import dev.kermes.server.keyspace.Expirer;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.log.Log;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.net.Connections;
import dev.kermes.server.net.EventLoop;
import dev.kermes.server.persistence.Persistence;
import dev.kermes.server.types.Limits;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.function.BiConsumer;

/** Wires the parts of one server together, and takes them through its life on the calling thread. */
final class Server {
    private Server() {}

    /** Returns when the server has stopped. {@code onReady} gets the port, and a way to stop it from any thread. */
    static void run(Config config, Memory memory, InstantSource clock, Log log, BiConsumer<Integer, Runnable> onReady)
            throws IOException {
        config.loglevel.follow(log::setLevel);
        Limits limits = new Limits();
        Keyspace keys =
                new Keyspace(memory, limits, clock, config.databases.get().intValue());
        Expirer expirer = new Expirer(keys);
        Commands commands = new Commands(config, keys, expirer, clock, log);
        DataCommands.register(commands, config, limits);
        Persistence persistence = new Persistence(config);
        Dispatcher dispatcher = commands.dispatcher(persistence);
        Connections connections = new Connections(config, keys, commands, dispatcher, persistence, clock, log);
        try (EventLoop loop = EventLoop.create(config, connections, log)) {
            loop.listen(log);
            commands.handlers.addForSession("SHUTDOWN", (args, session, reply) -> loop.stop());
            commands.info.add("Server", fields -> {
                fields.put("tcp_port", loop.port());
                fields.put("multiplexing_api", loop.transport());
            });
            assert commands.handlers.missing().isEmpty() : commands.handlers.missing();
            log.notice("Kermes " + Version.KERMES + ", port " + loop.port() + ", " + loop.transport() + ", PID: "
                    + ProcessHandle.current().pid());
            if (!config.givenInVain().isEmpty()) {
                log.notice("These directives have no effect in Kermes: " + String.join(", ", config.givenInVain()));
            }
            log.notice("Server initialized");
            log.notice("Ready to accept connections tcp");
            onReady.accept(loop.port(), () -> loop.execute(loop::stop));
            loop.run(List.of(dispatcher, connections, expirer, new Compactor(keys)));
        }
    }
}
