package dev.kermes.server.sentinel;

import io.netty.util.NetUtil;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a server or a sentinel listens. The host is a name, or an IP address in its one usual spelling. */
record InstanceAddress(String host, boolean isName, int port) {
    private static final Pattern HOST = Pattern.compile("[\\w.:%-]{1,255}");

    /** Null unless the words can be a host and a port. */
    static @Nullable InstanceAddress parse(String host, String port) {
        long number = Numbers.parse(port);
        if (number < 0 || number > 65_535 || !isHost(host)) {
            return null;
        }
        byte[] ip = host.contains("%") ? null : NetUtil.createByteArrayFromIpAddressString(host);
        return ip == null
                ? new InstanceAddress(host, !NetUtil.isValidIpV6Address(host), (int) number)
                : new InstanceAddress(NetUtil.bytesToIpAddress(ip), false, (int) number);
    }

    static boolean isHost(String text) {
        return HOST.matcher(text).matches();
    }
}
