package dev.kermes.server.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.Flag;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.dispatch.Blocking;
import dev.kermes.server.dispatch.Dispatcher;
import dev.kermes.server.dispatch.PendingReply;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.net.EventLoop;
import dev.kermes.server.session.Session;
import dev.kermes.server.session.Sessions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** TESTMODE: the clock and the faults, for a test in another process. */
public final class TestModeCommands {
    /** Stops the server, and has it started again. */
    public interface Restarter {
        void restart(boolean crashes, long downMs);
    }

    private static final long MOST_MS = Duration.ofDays(36_500).toMillis();

    private final MovableClock clock;
    private final Faults faults;
    private final Dispatcher dispatcher;
    private final EventLoop loop;

    public TestModeCommands(MovableClock clock, Faults faults, Dispatcher dispatcher, EventLoop loop) {
        this.clock = clock;
        this.faults = faults;
        this.dispatcher = dispatcher;
        this.loop = loop;
    }

    /** What every server has, unless {@link #register} replaces it. */
    public static void refuse(Handlers handlers) {
        for (CommandSpec spec : Catalogue.standard().all()) {
            if (spec.group().equals("testmode") && spec.has(Flag.ADMIN)) {
                handlers.add(spec.name(), (args, keys, reply) -> {
                    throw new CommandException("ERR TESTMODE is only for a server that was started with --test-mode");
                });
            }
        }
    }

    public void register(Handlers handlers, Sessions sessions, Blocking blocking, Restarter restarter) {
        handlers.replace("TESTMODE ADVANCE-CLOCK", (args, session, reply) -> {
            clock.advance(Duration.ofMillis(milliseconds(args)));
            PendingReply later = Objects.requireNonNull(blocking.defer(args, Blocking.FOREVER, RespWriter::ok));
            var unused = loop.executeAndCatchUp(() -> {}).thenRun(later::complete);
        });
        handlers.replace("TESTMODE COMMANDS", (args, session, reply) -> commands(reply));
        handlers.replace("TESTMODE DROP-CONNECTIONS", (args, session, reply) -> {
            sessions.all().stream()
                    .filter(other -> !other.equals(session))
                    .toList()
                    .forEach(Session::expel);
            reply.ok();
        });
        Map.<String, Consumer<Args>>of(
                        "FREEZE-CLOCK", args -> clock.freeze(),
                        "RESTART", args -> restarter.restart(false, milliseconds(args)),
                        "CRASH", args -> restarter.restart(true, milliseconds(args)),
                        "DELAY-REPLIES", args -> faults.delayReplies(TimeUnit.MILLISECONDS.toNanos(milliseconds(args))),
                        "BLACK-HOLE", args -> faults.delayReplies(Faults.FOREVER_NS),
                        "CUT-LINK", this::cutLink,
                        "FAIL-NEXT", this::failNext,
                        "HEAL", args -> faults.heal(),
                        "RECORD", args -> faults.setRecord(new CommandRecord()))
                .forEach((name, change) -> handlers.replace("TESTMODE " + name, (args, session, reply) -> {
                    change.accept(args);
                    faults.applyTo(dispatcher, loop);
                    reply.ok();
                }));
    }

    private void cutLink(Args args) {
        faults.cutLinks(IntStream.range(2, args.count())
                .mapToObj(i -> (int) args.integer(i, 1, 65_535))
                .toList());
    }

    private void failNext(Args args) {
        try {
            faults.failNext(new CommandFailure(args.get(2), args.get(3)));
        } catch (IllegalArgumentException e) {
            throw new CommandException("ERR " + e.getMessage());
        }
    }

    private void commands(RespWriter reply) {
        CommandRecord record = faults.record();
        if (record == null) {
            throw new CommandException("ERR No commands are recorded. Send TESTMODE RECORD first");
        }
        List<String> commands = CommandRecord.merge(List.of(record));
        reply.array(commands.size());
        commands.forEach(command -> reply.bulk(Slice.of(command.getBytes(UTF_8))));
    }

    private static long milliseconds(Args args) {
        if (args.count() > 3) {
            throw args.wrongCount();
        }
        return args.count() == 2 ? 0 : args.integer(2, 0, MOST_MS);
    }
}
