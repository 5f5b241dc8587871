package dev.kermes.protocol;

import java.security.Security;

/** The JVM keeps a name's address for 30 seconds, and a failed lookup for 10, by which a failover would be late. */
public final class NameCache {
    private NameCache() {}

    /** For a program that owns its JVM, before its first lookup. A time that the user has set for addresses holds. */
    public static void turnOff() {
        System.getProperties().putIfAbsent("sun.net.inetaddr.ttl", "0");
        // The JDK's own java.security sets this one, and overrules the system property.
        Security.setProperty("networkaddress.cache.negative.ttl", "0");
    }
}
