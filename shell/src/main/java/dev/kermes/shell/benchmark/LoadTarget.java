package dev.kermes.shell.benchmark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.protocol.HashSlot;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.ServerConnection;
import dev.kermes.shell.client.ServerEndpoint;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.io.Failure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A server that takes a share of the load.
 *
 * @param index its place among all {@code count} of them
 * @param tags in a cluster, {@link #TAG_BYTES} for each slot that it serves, which hash to that slot
 */
record LoadTarget(ServerEndpoint endpoint, int index, int count, Slice tags) {
    static final int TAG_BYTES = 3;

    private static final String TAG_LETTERS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

    static List<LoadTarget> single(ServerEndpoint endpoint) {
        return List.of(new LoadTarget(endpoint, 0, 1, new Slice()));
    }

    /** The primaries of the target's cluster, in the order of their slots. */
    static List<LoadTarget> primaries(Target target) throws IOException {
        Reply ranges;
        try (ServerConnection connection = target.open()) {
            ranges = connection.require(Requests.of("CLUSTER", "SLOTS"));
        }
        ServerEndpoint[] owners = new ServerEndpoint[HashSlot.COUNT];
        for (Reply range : ranges.items()) {
            String host = range.item(2).item(0).string();
            ServerEndpoint owner = target.endpoint()
                    .at(host.isEmpty() ? target.endpoint().host() : host, (int)
                            range.item(2).item(1).integer());
            long last = Math.min(range.item(1).integer(), owners.length - 1);
            for (long slot = Math.max(range.item(0).integer(), 0); slot <= last; slot++) {
                owners[(int) slot] = owner;
            }
        }
        String[] tags = tagsBySlot();
        Map<ServerEndpoint, StringBuilder> served = new LinkedHashMap<>();
        for (int slot = 0; slot < owners.length; slot++) {
            if (owners[slot] != null) {
                served.computeIfAbsent(owners[slot], owner -> new StringBuilder())
                        .append(Objects.requireNonNull(tags[slot]));
            }
        }
        if (served.isEmpty()) {
            throw new Failure("No node of the cluster at " + target.endpoint() + " serves a slot.");
        }
        List<LoadTarget> nodes = new ArrayList<>();
        served.forEach((owner, own) ->
                nodes.add(new LoadTarget(owner, nodes.size(), served.size(), Slice.of(own.toString()))));
        return nodes;
    }

    /** Three letters or digits reach every slot. */
    private static String[] tagsBySlot() {
        String[] tags = new String[HashSlot.COUNT];
        int base = TAG_LETTERS.length();
        byte[] tag = new byte[TAG_BYTES];
        for (int code = 0; code < base * base * base; code++) {
            for (int at = 0, rest = code; at < TAG_BYTES; at++, rest /= base) {
                tag[at] = (byte) TAG_LETTERS.charAt(rest % base);
            }
            int slot = HashSlot.of(tag);
            if (tags[slot] == null) {
                tags[slot] = new String(tag, ISO_8859_1);
            }
        }
        return tags;
    }
}
