package dev.kermes.server.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Client.Value;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class CommandStatsTest {
    @AutoClose
    private final TestServer server = new TestServer();

    @Test
    void tellsRefusedCallsFromFailedOnes() {
        for (String command : List.of("SET k v", "SET k", "MULTI", "INCR k", "SET k w", "EXEC", "EXEC", "CLIENT ID")) {
            server.run(command);
        }
        assertThat(counts("set")).isEqualTo("calls=2,rejected_calls=1,failed_calls=0");
        assertThat(counts("incr")).isEqualTo("calls=1,rejected_calls=0,failed_calls=1");
        assertThat(counts("exec")).isEqualTo("calls=2,rejected_calls=0,failed_calls=1");
        assertThat(counts("client|id")).isEqualTo("calls=1,rejected_calls=0,failed_calls=0");
        server.check("CONFIG RESETSTAT");
        assertThat(server.run("INFO all")).doesNotContain("cmdstat_set", "usec_set", "errorstat_");
    }

    @Test
    void countsABlockedCommandOnceWhenItEnds() {
        Client waiter = server.connect();
        String id = waiter.call("CLIENT", "ID").text();
        List<Runnable> endings = List.of(
                () -> server.check("RPUSH list a"),
                () -> server.advanceMs(2000),
                () -> server.check("CLIENT UNBLOCK " + id + " ERROR"));
        for (int ended = 0; ended < endings.size(); ended++) {
            waiter.send("BLPOP", "list", "1").flush();
            server.awaitInfo("blocked_clients", 1);
            assertThat(counts("blpop")).matches(ended == 0 ? "" : "calls=" + ended + ",.*failed_calls=0");
            endings.get(ended).run();
            waiter.read();
        }
        assertThat(counts("blpop")).isEqualTo("calls=3,rejected_calls=0,failed_calls=1");
    }

    @Test
    void givesPercentilesAndHistogramsWhileTrackingIsOn() {
        server.check("DEBUG SLEEP 0.003\nCLIENT ID\nCONFIG SET latency-tracking-info-percentiles 99.9");
        assertThat(server.run("INFO latencystats")).containsPattern("usec_debug:p99.9=\\d{4,}\\.\\d{3}\r");
        server.check("CONFIG SET latency-tracking no\nPING");
        assertThat(server.run("INFO latencystats")).doesNotContain("usec_");
        List<Value> shown = server.client()
                .call("LATENCY", "HISTOGRAM", "Debug", "ping", "client", "CLIENT|ID", "nonesuch")
                .items();
        assertThat(shown).hasSize(4);
        assertThat(shown.get(0).text()).isEqualTo("client|id");
        assertThat(shown.get(3).toString()).matches("\\[\"calls\", :1, \"histogram_usec\", \\[:\\d{4,}, :1]]");
    }

    private String counts(String command) {
        String start = "cmdstat_" + command + ":";
        return server.client()
                .call("INFO", "commandstats")
                .text()
                .lines()
                .filter(line -> line.startsWith(start))
                .map(line -> line.substring(start.length()).replaceFirst(",usec=\\d+,usec_per_call=\\d+\\.\\d\\d", ""))
                .findFirst()
                .orElse("");
    }
}
