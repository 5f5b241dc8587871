package dev.kermes.server.process;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.server.log.Log;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Tells the service manager that {@code supervised} names how far the server is. */
public final class Supervisor {
    private static final int TRIES = 100;

    private final String wanted;
    private final Log log;
    private final boolean upstart;
    private final @Nullable UnixDatagrams systemd;

    public Supervisor(String wanted, Map<String, String> environment, Log log) {
        this.wanted = wanted;
        this.log = log;
        String socket = environment.getOrDefault("NOTIFY_SOCKET", "");
        upstart = allows("upstart") && environment.containsKey("UPSTART_JOB");
        systemd = allows("systemd") && !upstart && !socket.isEmpty() ? new UnixDatagrams(socket) : null;
    }

    /** Whether a manager watches this very process, which must then stay in the foreground. */
    public boolean isPresent() {
        return upstart || systemd != null;
    }

    /** The manager that is present, or {@code no}. */
    public String name() {
        return upstart ? "upstart" : systemd != null ? "systemd" : "no";
    }

    public void starting() {
        if (isPresent()) {
            log.notice("Supervised by " + name());
            tellSystemd("STATUS=Kermes is loading...\n");
        } else if (wanted.equals("systemd")) {
            log.warning("systemd supervision requested, but NOTIFY_SOCKET not found");
        } else if (wanted.equals("upstart")) {
            log.warning("upstart supervision requested, but UPSTART_JOB not found");
        }
    }

    public void ready() throws IOException {
        tellSystemd("STATUS=Ready to accept connections\nREADY=1\n");
        if (upstart) {
            // Upstart takes a stop for readiness, and continues the process.
            new ProcessBuilder(
                            "/bin/sh",
                            "-c",
                            "kill -STOP " + ProcessHandle.current().pid())
                    .start();
        }
    }

    public void stopping() {
        tellSystemd("STOPPING=1\n");
    }

    private boolean allows(String manager) {
        return wanted.equals(manager) || wanted.equals("auto");
    }

    private void tellSystemd(String message) {
        try {
            // At boot, its queue may be full of other services' messages.
            for (int tries = 1; systemd != null && !systemd.send(message); tries++) {
                if (tries == TRIES) {
                    throw new IOException("it takes no messages");
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
            }
        } catch (IOException e) {
            log.warning("systemd supervision error: " + DataFiles.describe(e));
        }
    }
}
