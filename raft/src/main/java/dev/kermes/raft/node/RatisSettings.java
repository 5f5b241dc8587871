package dev.kermes.raft.node;

import dev.kermes.raft.store.MemberFolder;
import dev.kermes.server.log.Log;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** How Ratis is set up, and where its log lines go. */
public final class RatisSettings {
    /** The JDK forgets a logger's settings unless someone holds it. */
    private static final Logger RATIS = Logger.getLogger("org.apache.ratis");

    private RatisSettings() {}

    static RaftProperties of(NodeContext context) {
        RaftProperties properties = new RaftProperties();
        RaftConfigKeys.Rpc.setType(properties, new LinkRpcType());
        RaftServerConfigKeys.setStorageDir(
                properties, List.of(context.folder().logFolder().toFile()));
        setTimes(properties, context.electionTimeoutMs());
        setLog(properties, context.segmentBytes());
        // The server's thread bounds what is uncommitted, and never submits an entry twice.
        RaftServerConfigKeys.Write.setElementLimit(properties, 1 << 20);
        RaftServerConfigKeys.Write.setByteLimit(properties, SizeInBytes.valueOf("1TB"));
        RaftServerConfigKeys.RetryCache.setExpiryTime(properties, ms(100));
        return properties;
    }

    /** Its warnings are mostly about members that are down, which the server reports in its own words. */
    public static void logTo(Log log) {
        RATIS.setUseParentHandlers(false);
        RATIS.setLevel(Level.WARNING);
        Arrays.stream(RATIS.getHandlers()).forEach(RATIS::removeHandler);
        RATIS.addHandler(new Handler() {
            @Override
            public void publish(LogRecord line) {
                log.write(
                        line.getLevel().equals(Level.SEVERE) ? Log.Level.WARNING : Log.Level.VERBOSE,
                        "Ratis: " + line.getMessage() + (line.getThrown() == null ? "" : ": " + line.getThrown()));
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        });
    }

    private static void setTimes(RaftProperties properties, long electionMs) {
        RaftServerConfigKeys.Rpc.setTimeoutMin(properties, ms(electionMs));
        RaftServerConfigKeys.Rpc.setTimeoutMax(properties, ms(2 * electionMs));
        // A member that has just started asks soon. The others refuse while they hear a leader.
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMin(properties, ms(Math.min(electionMs, 500)));
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMax(properties, ms(2 * Math.min(electionMs, 500)));
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, ms(4 * electionMs));
        RaftServerConfigKeys.setStagingTimeout(properties, ms(Math.max(10_000, 8 * electionMs)));
        // Or Ratis shuts itself down after the process has been paused for a minute.
        RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(10_000, TimeUnit.DAYS));
    }

    private static void setLog(RaftProperties properties, long segmentBytes) {
        RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(segmentBytes));
        RaftServerConfigKeys.Log.setPreallocatedSize(properties, SizeInBytes.valueOf(segmentBytes));
        RaftServerConfigKeys.Log.setSegmentCacheNumMax(properties, 2);
        RaftServerConfigKeys.Log.Appender.setBufferByteLimit(
                properties, SizeInBytes.valueOf(MemberFolder.LARGEST_ENTRY));
        RaftServerConfigKeys.Log.setWriteBufferSize(properties, SizeInBytes.valueOf(MemberFolder.LARGEST_ENTRY + 8));
        RaftServerConfigKeys.Log.setPurgeGap(properties, 1);
        // That would be a second entry, and a second sync, for each commit. The watermark has the commit index.
        RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, false);
        // Appends come one at a time, so Ratis need not chain them.
        RaftServerConfigKeys.Log.setAppendEntriesComposeEnabled(properties, false);
    }

    private static TimeDuration ms(long count) {
        return TimeDuration.valueOf(count, TimeUnit.MILLISECONDS);
    }
}
