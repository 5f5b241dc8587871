package dev.kermes.server.config;

import static dev.kermes.server.config.Setting.Access.ANY_TIME;
import static dev.kermes.server.config.Setting.Access.AT_START;
import static dev.kermes.server.config.Setting.Access.PROTECTED;

import dev.kermes.protocol.resp.RequestParser;
import dev.kermes.server.config.Setting.Access;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The table of directives, with one server's values. It feeds the config file, the command line and CONFIG. */
public final class Config {
    private static final long MB = 1 << 20;
    private static final Format<Long> COUNT = Format.integer(0, Integer.MAX_VALUE);
    private static final Format<Long> BYTES = Format.bytes(0, Long.MAX_VALUE);
    private static final Format<Long> A_MEGABYTE_OR_MORE = Format.bytes(MB, Long.MAX_VALUE);
    private static final Format<String> PERMISSION = Format.oneOf("no", "yes", "local");
    private static final Format<List<String>> WORDS =
            new Format<>((text, present) -> Format.words(text), words -> String.join(" ", words), true);

    private final Map<String, Setting<?>> byName = new LinkedHashMap<>();

    private final Map<String, Repeated> repeated = new LinkedHashMap<>();

    // Connections
    public final Setting<Long> port = add("port", Format.integer(0, 65535), 6379L, AT_START);
    public final Setting<List<String>> bind = add("bind", WORDS, List.of("127.0.0.1", "-::1"), AT_START);
    public final Setting<Long> tcpBacklog = add("tcp-backlog", COUNT, 511L, AT_START);
    public final Setting<Long> tcpKeepalive = add("tcp-keepalive", COUNT, 300L, ANY_TIME);
    public final Setting<String> transport =
            add("transport", Format.oneOf("auto", "io_uring", "epoll", "kqueue", "nio"), "auto", AT_START);
    public final Setting<Long> timeout = add("timeout", COUNT, 0L, ANY_TIME);
    public final Setting<Long> maxclients = add("maxclients", Format.integer(1, Integer.MAX_VALUE), 10_000L, ANY_TIME);

    // Access
    public final Setting<String> requirepass = add("requirepass", Format.TEXT, "", ANY_TIME);
    public final Setting<Boolean> protectedMode = add("protected-mode", Format.YES_NO, true, ANY_TIME);
    public final Setting<String> enableDebugCommand = add("enable-debug-command", PERMISSION, "no", AT_START);
    public final Setting<String> enableProtectedConfigs = add("enable-protected-configs", PERMISSION, "no", AT_START);

    public final Repeated user = repeated("user", 1, Integer.MAX_VALUE);
    public final Repeated renameCommand = repeated("rename-command", 2, 2);
    public final Setting<Path> aclfile = add("aclfile", Format.PATH, Path.of(""), AT_START);
    public final Setting<Long> acllogMaxLen = add("acllog-max-len", COUNT, 128L, ANY_TIME);
    public final Setting<String> aclPubsubDefault =
            add("acl-pubsub-default", Format.oneOf("allchannels", "resetchannels"), "resetchannels", ANY_TIME);

    // TLS and Unix sockets
    public final Setting<Path> unixsocket = add("unixsocket", Format.PATH, Path.of(""), AT_START);
    public final Setting<Long> unixsocketperm = add("unixsocketperm", Format.OCTAL_MODE, 0L, AT_START);
    public final Setting<Long> tlsPort = add("tls-port", Format.integer(0, 65535), 0L, AT_START);
    public final Setting<Path> tlsCertFile = add("tls-cert-file", Format.PATH, Path.of(""), ANY_TIME);
    public final Setting<Path> tlsKeyFile = add("tls-key-file", Format.PATH, Path.of(""), ANY_TIME);
    public final Setting<String> tlsKeyFilePass = add("tls-key-file-pass", Format.TEXT, "", ANY_TIME);
    public final Setting<Path> tlsCaCertFile = add("tls-ca-cert-file", Format.PATH, Path.of(""), ANY_TIME);
    public final Setting<Path> tlsCaCertDir = add("tls-ca-cert-dir", Format.PATH, Path.of(""), ANY_TIME);
    public final Setting<String> tlsAuthClients =
            add("tls-auth-clients", Format.oneOf("no", "yes", "optional"), "yes", ANY_TIME);
    public final Setting<String> tlsProtocols = add("tls-protocols", Format.TEXT, "", ANY_TIME);
    public final Setting<String> tlsCiphers = add("tls-ciphers", Format.TEXT, "", ANY_TIME);
    public final Setting<String> tlsCiphersuites = add("tls-ciphersuites", Format.TEXT, "", ANY_TIME);
    public final Setting<Boolean> tlsPreferServerCiphers =
            add("tls-prefer-server-ciphers", Format.YES_NO, false, ANY_TIME);
    public final Setting<Boolean> tlsSessionCaching = add("tls-session-caching", Format.YES_NO, true, ANY_TIME);
    public final Setting<Long> tlsSessionCacheSize = add("tls-session-cache-size", COUNT, 20480L, ANY_TIME);
    public final Setting<Long> tlsSessionCacheTimeout = add("tls-session-cache-timeout", COUNT, 300L, ANY_TIME);

    // Limits
    public final Setting<Long> protoMaxBulkLen =
            add("proto-max-bulk-len", A_MEGABYTE_OR_MORE, (long) RequestParser.DEFAULT_MAX_BULK_BYTES, ANY_TIME);
    public final Setting<Long> clientQueryBufferLimit =
            add("client-query-buffer-limit", A_MEGABYTE_OR_MORE, 1024 * MB, ANY_TIME);
    public final Setting<Long> clientBacklogLimit = add("client-backlog-limit", A_MEGABYTE_OR_MORE, 128 * MB, ANY_TIME);
    public final Setting<OutputLimits> clientOutputBufferLimit =
            add("client-output-buffer-limit", OutputLimits.FORMAT, OutputLimits.DEFAULT, ANY_TIME);
    public final Setting<Long> maxmemoryClients = add("maxmemory-clients", BYTES, 0L, ANY_TIME);
    public final Setting<Long> maxmemory = add("maxmemory", BYTES, 0L, ANY_TIME);
    public final Setting<String> maxmemoryPolicy = add(
            "maxmemory-policy",
            Format.oneOf(
                    "volatile-lru",
                    "volatile-lfu",
                    "volatile-random",
                    "volatile-ttl",
                    "allkeys-lru",
                    "allkeys-lfu",
                    "allkeys-random",
                    "noeviction"),
            "noeviction",
            ANY_TIME);
    public final Setting<Long> maxmemorySamples = add("maxmemory-samples", Format.integer(1, 64), 5L, ANY_TIME);
    public final Setting<Long> maxmemoryEvictionTenacity =
            add("maxmemory-eviction-tenacity", Format.integer(0, 100), 10L, ANY_TIME);
    public final Setting<Long> lfuLogFactor = add("lfu-log-factor", COUNT, 10L, ANY_TIME);
    public final Setting<Long> lfuDecayTime = add("lfu-decay-time", COUNT, 1L, ANY_TIME);
    public final Setting<Boolean> lazyfreeLazyEviction = add("lazyfree-lazy-eviction", Format.YES_NO, false, ANY_TIME);
    public final Setting<Boolean> lazyfreeLazyExpire = add("lazyfree-lazy-expire", Format.YES_NO, false, ANY_TIME);
    public final Setting<Boolean> lazyfreeLazyServerDel =
            add("lazyfree-lazy-server-del", Format.YES_NO, false, ANY_TIME);
    public final Setting<Boolean> lazyfreeLazyUserDel = add("lazyfree-lazy-user-del", Format.YES_NO, false, ANY_TIME);
    public final Setting<Boolean> lazyfreeLazyUserFlush =
            add("lazyfree-lazy-user-flush", Format.YES_NO, false, ANY_TIME);
    public final Setting<Long> busyReplyThreshold =
            add("busy-reply-threshold lua-time-limit", Format.integer(0, Long.MAX_VALUE), 5000L, ANY_TIME);

    // Diagnosis
    public final Setting<Long> slowlogLogSlowerThan =
            add("slowlog-log-slower-than", Format.integer(-1, Long.MAX_VALUE), 10_000L, ANY_TIME);
    public final Setting<Long> slowlogMaxLen =
            add("slowlog-max-len", Format.integer(0, Long.MAX_VALUE), 128L, ANY_TIME);
    public final Setting<Long> latencyMonitorThreshold =
            add("latency-monitor-threshold", Format.integer(0, Long.MAX_VALUE), 0L, ANY_TIME);
    public final Setting<Boolean> latencyTracking = add("latency-tracking", Format.YES_NO, true, ANY_TIME);
    public final Setting<List<Double>> latencyTrackingInfoPercentiles =
            add("latency-tracking-info-percentiles", Format.PERCENTILES, List.of(50.0, 99.0, 99.9), ANY_TIME);
    public final Setting<Long> trackingTableMaxKeys =
            add("tracking-table-max-keys", Format.integer(0, Long.MAX_VALUE), 1_000_000L, ANY_TIME);

    // Data
    public final Setting<Long> databases = add("databases", Format.integer(1, 1 << 16), 16L, AT_START);
    public final Setting<String> notifyKeyspaceEvents =
            add("notify-keyspace-events", EventClasses.FORMAT, "", ANY_TIME);
    public final Setting<Long> hashMaxListpackEntries = packing("hash-max-listpack-entries", COUNT, 512);
    public final Setting<Long> hashMaxListpackValue = packing("hash-max-listpack-value", BYTES, 64);
    public final Setting<Long> setMaxIntsetEntries = add("set-max-intset-entries", COUNT, 512L, ANY_TIME);
    public final Setting<Long> setMaxListpackEntries = add("set-max-listpack-entries", COUNT, 128L, ANY_TIME);
    public final Setting<Long> setMaxListpackValue = add("set-max-listpack-value", BYTES, 64L, ANY_TIME);
    public final Setting<Long> zsetMaxListpackEntries = packing("zset-max-listpack-entries", COUNT, 128);
    public final Setting<Long> zsetMaxListpackValue = packing("zset-max-listpack-value", BYTES, 64);
    public final Setting<Long> listMaxListpackSize =
            packing("list-max-listpack-size", Format.integer(Integer.MIN_VALUE, Integer.MAX_VALUE), -2);

    public final Setting<Long> streamNodeMaxEntries =
            add("stream-node-max-entries", Format.integer(0, Long.MAX_VALUE), 100L, ANY_TIME);
    public final Setting<Long> streamNodeMaxBytes = add("stream-node-max-bytes", BYTES, 4096L, ANY_TIME);
    public final Setting<Long> hllSparseMaxBytes = add("hll-sparse-max-bytes", BYTES, 3000L, ANY_TIME);

    // Files
    public final Setting<Path> dir = add("dir", Format.FOLDER, Path.of("").toAbsolutePath(), AT_START);
    public final Setting<Path> dbfilename = add("dbfilename", Format.FILE_NAME, Path.of("dump.rdb"), PROTECTED);
    public final Setting<List<SaveRule>> save =
            add("save", SaveRule.FORMAT, SaveRule.parse("3600 1 300 100 60 10000"), ANY_TIME);
    public final Setting<Boolean> appendonly = add("appendonly", Format.YES_NO, true, ANY_TIME);
    public final Setting<String> appendfsync =
            add("appendfsync", Format.oneOf("everysec", "always", "no"), "everysec", ANY_TIME);
    public final Setting<Path> appenddirname =
            add("appenddirname", Format.FILE_NAME, Path.of("appendonlydir"), AT_START);
    public final Setting<Path> appendfilename =
            add("appendfilename", Format.FILE_NAME, Path.of("appendonly.aof"), AT_START);
    public final Setting<Boolean> aofLoadTruncated = add("aof-load-truncated", Format.YES_NO, true, ANY_TIME);
    public final Setting<Boolean> aofChecksums = add("aof-checksums", Format.YES_NO, true, ANY_TIME);
    public final Setting<Boolean> aofTimestampEnabled = add("aof-timestamp-enabled", Format.YES_NO, false, ANY_TIME);
    public final Setting<Boolean> aofUseRdbPreamble = add("aof-use-rdb-preamble", Format.YES_NO, true, ANY_TIME);
    public final Setting<Long> autoAofRewritePercentage = add("auto-aof-rewrite-percentage", COUNT, 100L, ANY_TIME);
    public final Setting<Long> autoAofRewriteMinSize = add("auto-aof-rewrite-min-size", BYTES, 64 * MB, ANY_TIME);
    public final Setting<Boolean> rdbcompression = add("rdbcompression", Format.YES_NO, true, ANY_TIME);
    public final Setting<Boolean> rdbchecksum = add("rdbchecksum", Format.YES_NO, true, AT_START);
    public final Setting<Boolean> stopWritesOnBgsaveError =
            add("stop-writes-on-bgsave-error", Format.YES_NO, true, ANY_TIME);

    // Microseconds for each key, to give tests time to look at a save or a load
    public final Setting<Long> rdbKeySaveDelay = add("rdb-key-save-delay", COUNT, 0L, ANY_TIME);
    public final Setting<Long> keyLoadDelay = add("key-load-delay", COUNT, 0L, ANY_TIME);

    // The process
    public final Setting<Path> logfile = add("logfile", Format.PATH, Path.of(""), AT_START);
    public final Setting<String> loglevel =
            add("loglevel", Format.oneOf("debug", "verbose", "notice", "warning", "nothing"), "notice", ANY_TIME);
    public final Setting<Path> pidfile = add("pidfile", Format.PATH, Path.of(""), AT_START);
    public final Setting<String> daemonize = add("daemonize", Format.oneOf("no"), "no", AT_START);

    /** Directives that tune parts of Redis that Kermes does not have. They are kept, and change nothing. */
    private final List<Setting<?>> inert = List.of(
            add("enable-module-command", PERMISSION, "no", AT_START),
            add("propagation-error-behavior", Format.oneOf("ignore", "panic", "panic-on-replicas"), "ignore", ANY_TIME),
            add("repl-diskless-sync-delay", COUNT, 5L, ANY_TIME),
            add("repl-ping-replica-period repl-ping-slave-period", COUNT, 10L, ANY_TIME),
            add("replica-serve-stale-data slave-serve-stale-data", Format.YES_NO, true, ANY_TIME),
            add("shutdown-on-sigterm", WORDS, List.of("default"), ANY_TIME),
            add("hz", COUNT, 10L, ANY_TIME),
            add("dynamic-hz", Format.YES_NO, true, ANY_TIME),
            add("activerehashing", Format.YES_NO, true, ANY_TIME),
            add("jemalloc-bg-thread", Format.YES_NO, true, ANY_TIME),
            add("always-show-logo", Format.YES_NO, false, AT_START),
            add("no-appendfsync-on-rewrite", Format.YES_NO, false, ANY_TIME),
            add("aof-rewrite-incremental-fsync", Format.YES_NO, true, ANY_TIME),
            add("rdb-save-incremental-fsync", Format.YES_NO, true, ANY_TIME),
            add("list-compress-depth", COUNT, 0L, ANY_TIME),
            add("sanitize-dump-payload", Format.oneOf("no", "yes", "clients"), "yes", ANY_TIME));

    public @Nullable Setting<?> find(String name) {
        return byName.get(name.toLowerCase(Locale.ROOT));
    }

    /** Every setting under each of its names. */
    public Map<String, Setting<?>> byName() {
        return Collections.unmodifiableMap(byName);
    }

    /** The names of the directives that were given and have no effect. */
    public List<String> givenInVain() {
        return inert.stream()
                .filter(Setting::isGiven)
                .map(setting -> setting.names().get(0))
                .toList();
    }

    @Nullable
    Repeated findRepeated(String name) {
        return repeated.get(name.toLowerCase(Locale.ROOT));
    }

    private Repeated repeated(String name, int minWords, int maxWords) {
        Repeated directive = new Repeated(minWords, maxWords);
        repeated.put(name, directive);
        return directive;
    }

    private Setting<Long> packing(String name, Format<Long> format, long value) {
        return add(name + " " + name.replace("listpack", "ziplist"), format, value, ANY_TIME);
    }

    private <T> Setting<T> add(String names, Format<T> format, T value, Access access) {
        Setting<T> setting = new Setting<>(List.of(names.split(" ", -1)), format, value, access);
        setting.names().forEach(name -> byName.put(name, setting));
        return setting;
    }
}
