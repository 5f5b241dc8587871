package dev.kermes.server.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.protocol.Version;
import dev.kermes.server.command.Info;
import dev.kermes.server.command.Info.Fields;
import dev.kermes.server.keyspace.Keyspace;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.SplittableRandom;

/** INFO's fields on the process: what it is, and how much processor time it has used. */
public final class ProcessInfo {
    /** Where utime is in a stat file of proc(5), counted from the field after the name; stime, cutime, cstime follow. */
    private static final int USER_TIME = 11;

    private final Keyspace keys;
    private final String mode;
    private final long startMs;
    private final String runId = newId();

    public ProcessInfo(Keyspace keys, String mode) {
        this.mode = mode;
        this.keys = keys;
        startMs = keys.nowMs();
    }

    /** Forty random hex digits. */
    public static String newId() {
        byte[] id = new byte[20];
        new SplittableRandom().nextBytes(id);
        return HexFormat.of().formatHex(id);
    }

    public void addTo(Info info) {
        info.add("Server", this::server);
        info.add("CPU", ProcessInfo::cpu);
    }

    private void server(Fields fields) {
        long uptimeSeconds = (keys.nowMs() - startMs) / 1000;
        fields.put("redis_version", Version.REDIS);
        fields.put("kermes_version", Version.KERMES);
        fields.put("redis_mode", mode);
        fields.put(
                "os",
                System.getProperty("os.name") + " " + System.getProperty("os.version") + " "
                        + System.getProperty("os.arch"));
        fields.put("arch_bits", 64);
        fields.put("java_version", Runtime.version());
        fields.put("process_id", ProcessHandle.current().pid());
        fields.put("run_id", runId);
        fields.put("server_time_usec", keys.nowMs() * 1000);
        fields.put("uptime_in_seconds", uptimeSeconds);
        fields.put("uptime_in_days", uptimeSeconds / 86_400);
        fields.put("io_threads_active", false);
    }

    private static void cpu(Fields fields) {
        try {
            String[] process = stat("/proc/self/stat");
            putTimes(fields, "", process, USER_TIME);
            putTimes(fields, "_children", process, USER_TIME + 2);
            putTimes(fields, "_main_thread", stat("/proc/thread-self/stat"), USER_TIME);
        } catch (IOException notLinux) {
            // Java itself tells only the sum.
            ProcessHandle.current()
                    .info()
                    .totalCpuDuration()
                    .ifPresent(time -> fields.put("used_cpu_total", BigDecimal.valueOf(time.toMillis(), 3)));
        }
    }

    private static String[] stat(String file) throws IOException {
        String line = Files.readString(Path.of(file), ISO_8859_1);
        return line.substring(line.lastIndexOf(')') + 2).split(" ", -1);
    }

    /** The kernel gives hundredths of a second. */
    private static void putTimes(Fields fields, String suffix, String[] stat, int user) {
        fields.put(
                "used_cpu_sys" + suffix,
                new BigDecimal(stat[user + 1]).movePointLeft(2).setScale(6));
        fields.put(
                "used_cpu_user" + suffix,
                new BigDecimal(stat[user]).movePointLeft(2).setScale(6));
    }
}
