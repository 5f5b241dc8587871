package dev.kermes.server.sentinel;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a sentinel tells the others every two seconds: who it is, and which server it takes for a group's primary. */
record Hello(InstanceAddress sender, String id, long epoch, String group, InstanceAddress primary, long configEpoch) {
    static final String CHANNEL = "__sentinel__:hello";

    private static final int MAX_LENGTH = 2048;
    private static final Pattern ID = Pattern.compile("[!-~&&[^,]]{40}");

    static boolean isId(String text) {
        return ID.matcher(text).matches();
    }

    /** Null if the text is anything else. Whoever can publish on a server can send it. */
    static @Nullable Hello parse(String text) {
        String[] parts = text.length() > MAX_LENGTH ? new String[0] : text.split(",", -1);
        if (parts.length != 8) {
            return null;
        }
        InstanceAddress sender = InstanceAddress.parse(parts[0], parts[1]);
        InstanceAddress primary = InstanceAddress.parse(parts[5], parts[6]);
        long epoch = Numbers.parse(parts[3]);
        long configEpoch = Numbers.parse(parts[7]);
        if (sender == null
                || primary == null
                || primary.port() == 0
                || !isId(parts[2])
                || epoch < 0
                || configEpoch < 0) {
            return null;
        }
        return new Hello(sender, parts[2], epoch, parts[4], primary, configEpoch);
    }

    static String write(Group group, String localIp) {
        Sentinel own = group.sentinel;
        InstanceAddress primary = group.announced().address;
        return (own.announceIp.isEmpty() ? localIp : own.announceIp) + ","
                + (own.announcePort == 0 ? own.environment.port() : own.announcePort) + "," + own.id + "," + own.epoch
                + ","
                + group.name + "," + own.names.host(primary) + "," + primary.port() + "," + group.configEpoch;
    }
}
