package dev.kermes.shell.client;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What one connection listens to, which tells the server's messages from its replies. */
final class SubscriptionState {
    private static final String[] VERBS = {
        "SUBSCRIBE", "UNSUBSCRIBE", "PSUBSCRIBE", "PUNSUBSCRIBE", "SSUBSCRIBE", "SUNSUBSCRIBE"
    };

    /** Channels, patterns and shard channels: one set for each pair of verbs. */
    private final List<Set<Slice>> names = List.of(new HashSet<>(), new HashSet<>(), new HashSet<>());

    private boolean monitoring;
    private boolean resp3;

    static boolean isVerb(Slice name) {
        return verb(name) >= 0;
    }

    boolean isSubscribed() {
        return !names.get(0).isEmpty()
                || !names.get(1).isEmpty()
                || !names.get(2).isEmpty();
    }

    boolean isMonitoring() {
        return monitoring;
    }

    void startMonitoring() {
        monitoring = true;
    }

    /** How many confirmations answer a command that {@link #isVerb}. */
    int confirmations(Request command) {
        return command.count() > 1
                ? command.count() - 1
                : Math.max(1, names.get(verb(command.argument(0)) / 2).size());
    }

    /** Whether this is a published message, a line of MONITOR, or a confirmation, which is then recorded. */
    boolean accept(Reply reply, boolean confirming) {
        if (reply.type() == Reply.Type.STATUS) {
            return monitoring
                    && reply.text().length() > 0
                    && Character.isDigit(reply.text().at(0));
        }
        // Only RESP2 sends arrays, and a subscriber cannot run a command whose reply would look alike.
        if (reply.type() != Reply.Type.PUSH && !(confirming || (isSubscribed() && !resp3))) {
            return false;
        }
        Slice first = reply.item(0).text();
        int verb = verb(first);
        if (verb < 0) {
            return first.is("MESSAGE") || first.is("PMESSAGE") || first.is("SMESSAGE");
        }
        resp3 = reply.type() == Reply.Type.PUSH;
        if (verb % 2 == 0) {
            names.get(verb / 2).add(reply.item(1).text());
        } else {
            names.get(verb / 2).remove(reply.item(1).text());
        }
        return true;
    }

    private static int verb(Slice name) {
        for (int i = 0; i < VERBS.length; i++) {
            if (name.is(VERBS[i])) {
                return i;
            }
        }
        return -1;
    }
}
