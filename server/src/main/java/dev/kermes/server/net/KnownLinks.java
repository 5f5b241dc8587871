package dev.kermes.server.net;

import dev.kermes.server.session.ClientLink;
import io.netty.channel.Channel;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** For tests: the connections that a group of servers have open to each other, so that they can be told from clients'. */
public final class KnownLinks {
    /** A busy server may read a command well after its sender has closed. Much later, a client may have that port. */
    private static final long LINGER_NS = TimeUnit.SECONDS.toNanos(10);

    /** Each as the addresses of its dialling end and of the other. */
    private final Set<List<String>> open = ConcurrentHashMap.newKeySet();

    private final Map<List<String>, Long> closedAtNs = new ConcurrentHashMap<>();

    public boolean contains(ClientLink accepted) {
        List<String> link = List.of(accepted.address(), accepted.localAddress());
        return open.contains(link) || isRecent(closedAtNs.get(link));
    }

    /** Call it before anything is sent. */
    void add(Channel dialled) {
        if (dialled.remoteAddress() != null) {
            ClientAddress ends = ClientAddress.overTcp(dialled);
            List<String> link = List.of(ends.localAddress(), ends.address());
            open.add(link);
            var unused = dialled.closeFuture().addListener(closed -> noteClose(link));
        }
    }

    private void noteClose(List<String> link) {
        closedAtNs.values().removeIf(atNs -> !isRecent(atNs));
        closedAtNs.put(link, System.nanoTime());
        open.remove(link);
    }

    private static boolean isRecent(@Nullable Long atNs) {
        return atNs != null && System.nanoTime() - atNs < LINGER_NS;
    }
}
