package dev.kermes.shell.client;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Request;

/** What a command does to its connection, as far as a client must know. */
public enum CommandKind {
    /** It gets one reply, and changes nothing about the connection. */
    PLAIN,
    SELECT,
    /** AUTH, or HELLO with AUTH. */
    LOGIN,
    HELLO,
    RESET,
    MULTI,
    EXEC,
    DISCARD,
    WATCH,
    UNWATCH,
    /** Any of the six commands that begin or end subscriptions. */
    SUBSCRIPTION,
    MONITOR,
    SHUTDOWN,
    /** CLIENT REPLY OFF or SKIP, after which replies would not match commands. */
    MUTE,
    /** SYNC or PSYNC, whose answer is not RESP. */
    SYNC;

    private static final CommandKind[] NAMED = {
        SELECT, RESET, MULTI, EXEC, DISCARD, WATCH, UNWATCH, MONITOR, SHUTDOWN, SYNC
    };

    public static CommandKind of(Request command) {
        Slice name = command.argument(0);
        if (name.length() < "AUTH".length()) {
            return PLAIN;
        }
        for (CommandKind kind : NAMED) {
            if (name.is(kind.name())) {
                return kind;
            }
        }
        if (name.is("AUTH") || name.is("HELLO")) {
            return name.is("AUTH") || helloLogin(command) > 0 ? LOGIN : HELLO;
        }
        if (name.is("CLIENT") && command.count() == 3 && command.argument(1).is("REPLY")) {
            return command.argument(2).is("OFF") || command.argument(2).is("SKIP") ? MUTE : PLAIN;
        }
        if (name.is("PSYNC")) {
            return SYNC;
        }
        return SubscriptionState.isVerb(name) ? SUBSCRIPTION : PLAIN;
    }

    /** Whether the client could still tell its own state after running this between MULTI and EXEC. */
    public boolean fitsTransaction() {
        return this != LOGIN && this != HELLO && this != SUBSCRIPTION && this != MONITOR;
    }

    /** The position of AUTH among the arguments of HELLO, or -1. */
    static int helloLogin(Request hello) {
        for (int at = 2; at < hello.count(); at += 2) {
            if (hello.argument(at).is("AUTH")) {
                return at;
            }
        }
        return -1;
    }
}
