package dev.kermes.shell.client;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import org.jspecify.annotations.Nullable;

/** A cluster's word that a slot is served elsewhere: from now on, or for one command if it only {@code asks}. */
public record RedirectReply(boolean asks, String slot, String host, int port) {
    public static boolean is(Reply reply) {
        return reply.isError("MOVED ") || reply.isError("ASK ");
    }

    public static @Nullable RedirectReply of(Reply reply, ServerEndpoint sender) {
        if (!is(reply)) {
            return null;
        }
        String[] words = reply.string().split(" ", -1);
        String address = words[words.length - 1];
        int colon = address.lastIndexOf(':');
        long port = Integers.parse(Slice.of(address.substring(colon + 1)));
        if (words.length != 3 || colon < 0 || port < 1 || port > TargetOptions.MAX_PORT) {
            return null;
        }
        String host = colon == 0 ? sender.host() : address.substring(0, colon);
        // A question mark stands for a node that should have announced a host name, and did not.
        return host.equals("?") ? null : new RedirectReply(words[0].equals("ASK"), words[1], host, (int) port);
    }
}
