package dev.kermes.server.sentinel;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.server.log.Log.Level;
import java.util.List;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * All that {@link Sentinel} asks of the outside: a process gives it sockets and a disk, a simulation something else. No
 * method calls back before it has returned.
 */
interface SentinelEnvironment {
    /** One connection. After {@link #close}, its listener may still be called. */
    interface Socket {
        void send(List<String> words);

        void close();
    }

    /** Whom a connection is meant for, and what becomes of it. */
    interface Listener {
        /** The name or address that the other side was given by, which TLS checks. */
        String host();

        /** The hosts of the servers that led to it. */
        List<String> origins();

        /** Its certificate was refused. {@link #onClose} follows. */
        void onUntrusted(String reason);

        void onOpen(String localIp);

        void onReply(Reply reply);

        void onClose(String reason);
    }

    /** The wall clock, which may jump. */
    long clockMs();

    RandomGenerator random();

    /** The port on which other sentinels reach this one. */
    int port();

    Socket connect(String ip, int port, Listener listener);

    /** Answers with an IP address, or with null. */
    void lookUp(String host, Consumer<@Nullable String> answer);

    /** Makes the sentinel's state durable. Returns false if that failed. */
    boolean save();

    /** Logs an event, and publishes it on the channel of its type. */
    void publish(Level level, String type, String message);

    void warn(String message);

    /** Has a program run, in its own time. The first word is its path. */
    void runScript(List<String> words);

    /** Ends the sentinel at once, for SENTINEL SIMULATE-FAILURE. */
    void crash();
}
