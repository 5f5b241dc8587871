package dev.kermes.server.commands;

import java.util.Map;
import java.util.TreeMap;

/** Counts of connections, traffic and errors, for INFO. */
public final class Stats {
    public long connectionsReceived;
    public long connectionsRejected;
    public long inputBytes;
    public long outputBytes;
    public long queryLimitDrops;
    public long outputLimitDrops;
    public long evictedClients;
    long commands;
    long errors;

    /** By code. The codes are the server's own, so there are few. */
    final Map<String, Long> errorsByCode = new TreeMap<>();

    void countError(String reply) {
        errors++;
        errorsByCode.merge(reply.substring(0, reply.indexOf(' ')), 1L, Long::sum);
    }

    void reset() {
        connectionsReceived = 0;
        connectionsRejected = 0;
        inputBytes = 0;
        outputBytes = 0;
        queryLimitDrops = 0;
        outputLimitDrops = 0;
        evictedClients = 0;
        commands = 0;
        errors = 0;
        errorsByCode.clear();
    }
}
