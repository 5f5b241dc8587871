package dev.kermes.server.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.server.log.Log;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SyslogTest {
    private final InstantSource clock = InstantSource.fixed(
            LocalDateTime.of(2030, 3, 7, 4, 5, 6).atZone(ZoneId.systemDefault()).toInstant());
    private final List<String> lines = new ArrayList<>();
    private final Log log = new Log(lines::add, clock);

    @TempDir
    private Path folder;

    @Test
    void sendsEachLineWithItsPriorityAndTag() throws IOException {
        try (Receiver syslog = new Receiver(copyLog("--syslog-facility", "local3", "--syslog-ident", "cache"))) {
            log.verbose("below the level");
            log.notice("one");
            log.warning("two\nlines");
            String stamp = "Mar  7 04:05:06 cache[" + ProcessHandle.current().pid() + "]: ";
            assertThat(syslog.messages()).containsExactly("<157>" + stamp + "one", "<156>" + stamp + "two\\x0alines");
        }
    }

    @Test
    void aSyslogThatIsAbsentOrFullHoldsNothingUp() throws IOException {
        String socket = copyLog();
        log.notice("one");
        log.notice("two");
        assertThat(lines)
                .filteredOn(line -> line.contains("Cannot reach syslog"))
                .hasSize(1);
        try (Receiver syslog = new Receiver(socket)) {
            for (int i = 0; i < 2000; i++) {
                log.notice("line " + i);
            }
            assertThat(syslog.messages()).first().asString().endsWith("line 0");
        }
    }

    private String copyLog(String... options) {
        Path socket = folder.resolve("log");
        log.copyTo(new Syslog(socket, TestServer.config(options), clock, log));
        return socket.toString();
    }
}
