package dev.kermes.server.session.commands;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.Version;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.BuiltInModule;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.session.Session;
import dev.kermes.server.session.Sessions;
import dev.kermes.server.session.User;
import dev.kermes.server.session.Users;
import java.util.List;

/** The commands that greet, test and set up a connection. */
public final class ConnectionCommands {
    private final Config config;
    private final Keyspace keys;
    private final Users users;
    private final Sessions sessions;

    public ConnectionCommands(Config config, Keyspace keys, Users users, Sessions sessions) {
        this.config = config;
        this.keys = keys;
        this.users = users;
        this.sessions = sessions;
    }

    public void register(Handlers handlers) {
        handlers.addForSession("PING", ConnectionCommands::ping);
        handlers.addForSession("ECHO", (args, session, reply) -> reply.bulk(args.get(1)));
        handlers.addForSession("AUTH", this::auth);
        handlers.addForSession("HELLO", this::hello);
        handlers.addForSession("SELECT", (args, session, reply) -> {
            session.database = args.database(1, keys);
            reply.ok();
        });
        handlers.addForSession("QUIT", (args, session, reply) -> {
            session.closeAfterReply();
            reply.ok();
        });
        handlers.addForSession("RESET", (args, session, reply) -> {
            sessions.reset(session);
            reply.status("RESET");
        });
    }

    private static void ping(Args args, Session session, RespWriter reply) {
        if (args.count() > 2) {
            throw args.wrongCount();
        }
        if (session.subscriptions != null && !reply.isResp3()) {
            reply.array(2);
            reply.bulk("pong");
            reply.bulk(args.count() == 2 ? args.get(1) : new Slice());
        } else if (args.count() == 2) {
            reply.bulk(args.get(1));
        } else {
            reply.status("PONG");
        }
    }

    private void auth(Args args, Session session, RespWriter reply) {
        if (args.count() > 3) {
            throw CommandException.syntax();
        }
        if (args.count() == 2 && !users.defaultUser().needsPassword()) {
            throw new CommandException(
                    "ERR AUTH <password> called without any password configured for the default user. Are you"
                            + " sure your configuration is correct?");
        }
        authenticate(
                args,
                session,
                args.count() == 2 ? users.defaultUser().name() : args.text(1),
                args.get(args.count() - 1));
        reply.ok();
    }

    private void hello(Args args, Session session, RespWriter reply) {
        long version = reply.isResp3() ? 3 : 2;
        if (args.count() > 1) {
            version = args.integer(
                    1, Long.MIN_VALUE, Long.MAX_VALUE, "ERR Protocol version is not an integer or out of range");
        }
        if (version != 2 && version != 3) {
            throw new CommandException("NOPROTO unsupported protocol version");
        }
        String name = session.name;
        int user = 0;
        for (int i = 2; i < args.count(); i += 2) {
            if (args.is(i, "AUTH") && i + 2 < args.count()) {
                user = ++i;
            } else if (args.is(i, "SETNAME") && i + 1 < args.count()) {
                name = ClientCommands.label(args.get(i + 1), "Client names");
            } else {
                throw new CommandException("ERR Syntax error in HELLO option '" + args.excerpt(i) + "'");
            }
        }
        if (user > 0) {
            authenticate(args, session, args.text(user), args.get(user + 1));
        }
        if (!session.isAuthenticated()) {
            throw new CommandException(
                    "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO"
                            + " <proto> AUTH <user> <pass> option can be used to authenticate the client and select the RESP"
                            + " protocol version at the same time");
        }
        session.name = name;
        reply.setResp3(version == 3);
        describeServer(session, version, reply);
    }

    private void describeServer(Session session, long version, RespWriter reply) {
        String zone = config.availabilityZone.get();
        reply.map((config.isSentinel() ? 6 : 7) + (zone.isEmpty() ? 0 : 1));
        reply.bulk("server");
        reply.bulk("redis"); // Clients take this for the name of the protocol's dialect. INFO names Kermes.
        reply.bulk("version");
        reply.bulk(Version.REDIS);
        reply.bulk("proto");
        reply.integer(version);
        reply.bulk("id");
        reply.integer(session.id);
        reply.bulk("mode");
        reply.bulk(config.mode());
        if (!config.isSentinel()) {
            reply.bulk("role");
            reply.bulk(keys.context().isReplica() ? "replica" : "master");
        }
        reply.bulk("modules");
        BuiltInModule.list(config.isSentinel() ? List.of() : BuiltInModule.ALL, reply);
        if (!zone.isEmpty()) {
            reply.bulk("availability_zone");
            reply.bulk(zone);
        }
    }

    private void authenticate(Args args, Session session, String name, Slice password) {
        User user = users.authenticate(session, args.get(0), name, password);
        if (user == null) {
            throw new CommandException("WRONGPASS invalid username-password pair or user is disabled.");
        }
        session.logIn(user);
    }
}
