package dev.kermes.server.process;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.server.config.Config;
import dev.kermes.server.log.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Copies the log to the system's, as the C library's syslog does. A line that finds no room there is dropped. */
final class Syslog implements Log.Copy {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("MMM ppd HH:mm:ss", Locale.ROOT).withZone(ZoneId.systemDefault());
    private static final int USER = 1;
    private static final int LOCAL0 = 16;

    private final Path socket;
    private final UnixDatagrams datagrams;
    private final int facility;
    private final String tag;
    private final InstantSource clock;
    private final Log log;
    private boolean hasComplained;

    Syslog(Path socket, Config config, InstantSource clock, Log log) {
        this.socket = socket;
        this.clock = clock;
        this.log = log;
        datagrams = new UnixDatagrams(socket.toString());
        String name = config.syslogFacility.get();
        facility = name.equals("user") ? USER : LOCAL0 + Integer.parseInt(name.substring("local".length()));
        tag = Log.oneLine(config.syslogIdent.get()) + "["
                + ProcessHandle.current().pid() + "]: ";
    }

    static Path systemSocket() {
        Path onMacOs = Path.of("/var/run/syslog");
        return Files.exists(onMacOs) ? onMacOs : Path.of("/dev/log");
    }

    @Override
    public synchronized void write(Log.Level level, String message) {
        int severity = switch (level) {
            case DEBUG -> 7;
            case VERBOSE -> 6;
            case NOTICE -> 5;
            case WARNING, NOTHING -> 4;
        };
        try {
            datagrams.send("<" + (facility * 8 + severity) + ">" + TIME.format(clock.instant()) + " " + tag + message);
        } catch (IOException e) {
            if (!hasComplained) {
                hasComplained = true;
                log.warning("Cannot reach syslog at " + socket + ": " + DataFiles.describe(e));
            }
        }
    }
}
