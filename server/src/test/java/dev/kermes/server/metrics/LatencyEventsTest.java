package dev.kermes.server.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.metrics.LatencyEvents.History;
import dev.kermes.server.metrics.LatencyEvents.Spike;
import java.time.Instant;
import java.util.Objects;
import org.junit.jupiter.api.Test;

class LatencyEventsTest {
    private long nowSeconds;
    private final LatencyEvents events = new LatencyEvents(() -> Instant.ofEpochSecond(nowSeconds));

    @Test
    void keepsTheWorstOfEachSecondFromTheThresholdUp() {
        spike(1, 500);
        events.setThresholdMs(10);
        spike(2, 9);
        spike(3, 30);
        spike(3, 20);
        spike(4, 10);
        assertThat(history().spikes()).containsExactly(new Spike(3, 30), new Spike(4, 10));
    }

    @Test
    void forgetsOldSpikesButNotTheWorst() {
        events.setThresholdMs(1);
        for (int second = 0; second < 200; second++) {
            spike(second, 1000 - second);
        }
        assertThat(history().spikes()).hasSize(160).startsWith(new Spike(40, 960));
        assertThat(LatencyReports.graph("command", history(), 200).lines())
                .startsWith("command - high 960 ms, low 801 ms (all time high 1000 ms)")
                .allMatch(line -> line.length() <= 80);
    }

    @Test
    void drawsBarsInProportion() {
        events.setThresholdMs(1);
        spike(0, 1);
        spike(100, 80);
        spike(590, 40);
        assertThat(LatencyReports.graph("command", history(), 600)).isEqualTo("""
                command - high 80 ms, low 1 ms (all time high 80 ms)
                 #
                 #
                 #
                 #
                 ##
                 ##
                 ##
                ###
                ---
                from 10 min ago to 10 s ago
                """);
    }

    @Test
    void theDoctorStartsWithTheWorst() {
        assertThat(LatencyReports.diagnosis(events.byName(), 0, 0)).contains("CONFIG SET latency-monitor-threshold");
        events.setThresholdMs(5);
        spike(1, 10);
        spike(2, 20);
        events.record(Stall.JVM_PAUSE, 70_000_000);
        assertThat(LatencyReports.diagnosis(events.byName(), 5, 9))
                .containsSubsequence(
                        "jvm-pause: 1 spike, mean 70 ms, worst 70 ms, the last 7 s ago.",
                        "garbage",
                        "command: 2 spikes, mean 15 ms, worst 20 ms",
                        "SLOWLOG GET");
    }

    private void spike(long second, long ms) {
        nowSeconds = second;
        events.record(Stall.COMMAND, ms * 1_000_000);
    }

    private History history() {
        return Objects.requireNonNull(events.byName().get("command"));
    }
}
