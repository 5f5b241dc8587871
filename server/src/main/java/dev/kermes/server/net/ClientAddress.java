package dev.kermes.server.net;

import io.netty.channel.Channel;
import io.netty.channel.unix.UnixChannel;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.nio.file.Path;

/**
 * The two ends of a client's socket, as CLIENT LIST shows them.
 *
 * @param descriptor -1 where the transport hides it
 */
record ClientAddress(
        String address, String localAddress, boolean isLoopback, boolean isUnix, boolean isSecure, int descriptor) {
    static ClientAddress overTcp(Channel channel) {
        InetSocketAddress remote = (InetSocketAddress) channel.remoteAddress();
        return new ClientAddress(
                NetUtil.toSocketAddressString(remote),
                NetUtil.toSocketAddressString((InetSocketAddress) channel.localAddress()),
                remote.getAddress().isLoopbackAddress(),
                false,
                TlsContext.protects(channel),
                descriptorOf(channel));
    }

    static ClientAddress overUnix(Channel channel, Path socket) {
        return new ClientAddress(socket + ":0", socket + ":0", true, true, false, descriptorOf(channel));
    }

    private static int descriptorOf(Channel channel) {
        return channel instanceof UnixChannel unix ? unix.fd().intValue() : -1;
    }
}
