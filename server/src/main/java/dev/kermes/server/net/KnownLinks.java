package dev.kermes.server.net;

import dev.kermes.server.session.ClientLink;
import io.netty.channel.Channel;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** For tests: the connections that a group of servers have open to each other, so that they can be told from clients'. */
public final class KnownLinks {
    /** Each as the addresses of its dialling end and of the other. */
    private final Set<List<String>> open = ConcurrentHashMap.newKeySet();

    public boolean contains(ClientLink accepted) {
        return open.contains(List.of(accepted.address(), accepted.localAddress()));
    }

    /** Call it before anything is sent. */
    void add(Channel dialled) {
        if (dialled.remoteAddress() != null) {
            ClientAddress ends = ClientAddress.overTcp(dialled);
            List<String> link = List.of(ends.localAddress(), ends.address());
            open.add(link);
            var unused = dialled.closeFuture().addListener(closed -> open.remove(link));
        }
    }
}
