package dev.kermes.server.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Await;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LoopStatsTest {
    @AutoClose
    private final TestServer server = new TestServer();

    @Test
    void aTransactionsTimeCountsOnce() {
        server.check("CONFIG RESETSTAT\nMULTI\nDEBUG SLEEP 0.05\nEXEC\nPING");
        long commandsUs = figure("eventloop_duration_cmd_sum");
        assertThat(commandsUs).isBetween(50_000L, figure("eventloop_duration_sum"));
    }

    @Test
    void ratesFollowTheTraffic() {
        Await.until("the rates show", () -> figure("instantaneous_ops_per_sec") > 0);
        assertThat(Double.parseDouble(server.client().info("instantaneous_output_kbps")))
                .isPositive();
        server.check("DEBUG PAUSE-CRON 1\nCONFIG RESETSTAT");
        assertThat(figure("instantaneous_ops_per_sec")).isZero();
    }

    private long figure(String field) {
        return Long.parseLong(server.client().info(field));
    }
}
