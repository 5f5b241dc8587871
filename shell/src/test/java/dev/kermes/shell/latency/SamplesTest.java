package dev.kermes.shell.latency;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.shell.client.FakeServer;
import dev.kermes.shell.io.OutputWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SamplesTest {
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private final OutputWriter out = new OutputWriter(printed, false);

    @ParameterizedTest
    @CsvSource({"1499, 1 µs", "999499, 999 µs", "999500, 1.00 ms", "12345678, 12.3 ms", "999500000, 1.00 s"})
    void aTimeGetsTheUnitThatSuitsIt(long ns, String spelled) {
        assertThat(Samples.spell(ns)).isEqualTo(spelled);
    }

    @Test
    void csvHasOneHeaderAndNoFiguresWithoutSamples() {
        LatencyView view = LatencyView.of(LatencyOption.CSV, "", out);
        view.onInterval(samples(0, 0), samples(0, 0));
        view.onEnd(samples(100, 0));
        assertThat(printed.toString(UTF_8)).isEqualTo("""
                span,start,seconds,samples,errors,min_us,p50_us,p90_us,p99_us,p999_us,max_us,mean_us
                interval,1970-01-01T00:00:01Z,1.5,0,2,,,,,,,
                total,1970-01-01T00:00:01Z,1.5,100,2,2,100,180,198,200,200,101
                """);
    }

    @Test
    void jsonHasNullWithoutSamples() {
        LatencyView.of(LatencyOption.JSON, "", out).onEnd(samples(0, 0));
        assertThat(printed.toString(UTF_8))
                .startsWith("{\"span\":\"total\",\"start\":\"1970-01-01T00:00:01Z\",\"seconds\":1.5,\"samples\":0,")
                .endsWith("\"max_us\":null,\"mean_us\":null}\n");
    }

    @Test
    void aTableTellsAStallFromAnIdleInterval() {
        assertThat(TableView.row("all", samples(0, 3))).endsWith("no reply yet to 3 probes");
        assertThat(TableView.row("all", samples(0, 0))).endsWith(" -");
        assertThat(TableView.row("all", samples(100, 3))).endsWith("200 µs").hasSameSizeAs(TableView.heading());
    }

    @ParameterizedTest
    @CsvSource({"5, 0, No stall", "50, 40, The server stalled", "50, 1, There was a stall"})
    void theDoctorSetsTheWorstSampleBesideTheSlowLog(long worstMs, long loggedMs, String verdict) throws IOException {
        try (FakeServer server = new FakeServer()) {
            server.on("SLOWLOG GET 1", "*1;*1;:6;");
            server.on("SLOWLOG GET 1000", "*2;*4;:7;:0;:" + loggedMs * 1000 + ";*1;+KEYS;*4;:6;:0;:9000000;*1;+OLD;");
            Samples run = samples(100, 0);
            run.samples().recordValue(worstMs * 1_000_000);
            List<String> findings = new Doctor(server.target()).examine(run);
            assertThat(findings.get(0)).startsWith(verdict);
            assertThat(String.join("\n", findings)).contains("KEYS").doesNotContain("OLD");
        }
    }

    /** So many samples, of 2 µs, 4 µs and so on, in a second and a half. */
    private static Samples samples(int count, int waiting) {
        Histogram histogram = new Histogram(Sampler.SIGNIFICANT_DIGITS);
        for (long i = 1; i <= count; i++) {
            histogram.recordValue(i * 2000);
        }
        histogram.setStartTimeStamp(1000);
        histogram.setEndTimeStamp(2500);
        return new Samples(histogram, 2, waiting);
    }
}
