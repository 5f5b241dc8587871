package dev.kermes.server.sentinel;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.server.command.Args;
import dev.kermes.server.log.Log.Level;
import java.util.List;

/** A process that is watched on behalf of one group: a server or another sentinel. */
abstract sealed class Instance permits WatchedServer, PeerSentinel {
    final Group group;
    final Sentinel sentinel;
    final TiltClock clock;
    final InstanceAddress address;
    final CommandLink contact;
    String runId = "";

    /** Whether it is subjectively down, and when it last went down. */
    boolean isDown;

    long downMs = TiltClock.NEVER;

    private long helloMs = TiltClock.NEVER;

    Instance(Group group, InstanceAddress address, CommandLink contact) {
        this.group = group;
        this.address = address;
        this.contact = contact.retain();
        sentinel = group.sentinel;
        clock = sentinel.clock;
    }

    /** {@code master}, {@code slave} or {@code sentinel}. */
    abstract String kind();

    abstract String name();

    abstract Login login();

    /** The hosts whose names its certificate may have, if it is known only by an address. */
    List<String> origins() {
        return List.of();
    }

    /** The words of a command, under the name that this process knows it by. */
    List<String> command(String... words) {
        return List.of(words);
    }

    /** Keeps in touch. This goes on in TILT. */
    void watch() {
        contact.maintain(this);
        if (contact.line.hasRoom() && clock.hasPassed(Period.PUBLISH_PERIOD, helloMs)) {
            helloMs = clock.nowMs();
            send(command("PUBLISH", Hello.CHANNEL, Hello.write(group, contact.line.localIp())));
        }
    }

    void onConnected() {
        sayHelloSoon();
    }

    void sayHelloSoon() {
        helloMs = TiltClock.NEVER;
    }

    void judge() {
        if (seemsDown() != isDown) {
            isDown = !isDown;
            downMs = isDown ? clock.nowMs() : downMs;
            event(Level.WARNING, isDown ? "+sdown" : "-sdown");
        }
    }

    boolean seemsDown() {
        return contact.silenceMs() > group.downAfterMs;
    }

    boolean isConnected() {
        return contact.line.isOpen();
    }

    long pingPeriodMs() {
        return Math.min(group.downAfterMs, clock.ms(Period.PING_PERIOD));
    }

    void reconnect() {
        contact.line.close();
    }

    void close() {
        contact.release();
    }

    /** Logs in on a new connection, and names it. */
    void greet(InstanceLink line, String purpose) {
        Login login = login();
        if (!login.password().isEmpty()) {
            line.send(
                    login.user().isEmpty()
                            ? command("AUTH", login.password())
                            : command("AUTH", login.user(), login.password()),
                    reply -> {
                        // Other errors may repeat the password.
                        if (reply.isError("WRONGPASS")) {
                            complainOf("AUTH", reply);
                        }
                    });
        }
        line.send(command("CLIENT", "SETNAME", "sentinel-" + sentinel.id.substring(0, 8) + "-" + purpose), reply -> {});
    }

    /** Sends a command whose reply does not matter. */
    void send(List<String> words) {
        contact.line.send(words, reply -> {});
    }

    void complainOf(String command, Reply error) {
        if (contact.isNews(command.equals("AUTH") || error.isError("NOAUTH") ? "login" : command)) {
            sentinel.world.warn(describe() + " refuses " + command + ": " + Args.excerpt(error.text()));
        }
    }

    void complainOfCertificate(String reason) {
        if (contact.isNews(reason)) {
            sentinel.world.warn(describe() + " is not trusted. " + reason);
        }
    }

    void event(Level level, String type) {
        group.event(level, type, describe());
    }

    void event(Level level, String type, String details) {
        group.event(level, type, describe() + " " + details);
    }

    private String describe() {
        String own = kind() + " " + name() + " " + sentinel.names.hostAndPort(address);
        return equals(group.primary)
                ? own
                : own + " @ " + group.name + " " + sentinel.names.hostAndPort(group.primary.address);
    }
}
