package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Outcome;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** kermes-latency, and the shell's options that lead to it. A busy machine can only make these figures larger. */
class LatencyIT extends ShellFixture {
    @Test
    void aStallCountsForEveryProbeThatItDelays() throws Exception {
        Process latency = start("latency --duration 0 -i 0.05 --hlog run.hlog --max-p99 100ms --doctor");
        awaitOutput("s\n"); // A row with a figure.
        redis.run("DEBUG SLEEP 1");
        sh("kill -INT " + latency.pid());
        assertThat(latency.waitFor()).isEqualTo(2);
        assertThat(output())
                .contains("The server stalled", "SLOWLOG: \"DEBUG\" \"SLEEP\" \"1\"", "LATENCY is off", "above 100 ms");
        Histogram all = new Histogram(3);
        try (HistogramLogReader log =
                new HistogramLogReader(folder.resolve("run.hlog").toFile())) {
            while (log.hasNext()) {
                all.add((Histogram) log.nextIntervalHistogram());
            }
        }
        assertThat(all.getCountBetweenValues(100_000_000, all.getMaxValue())).isGreaterThan(10);
    }

    @Test
    void printsCsvOffATerminalAndRunsTheChosenCommand() {
        Outcome outcome = sh("latency -n 2 --duration 0.5 --command 'INCR \"a b\"' --max-p99 60s");
        redis.run("SELECT 2");
        assertThat(outcome.status()).isZero();
        assertThat(outcome.out())
                .startsWith("span,start,seconds,samples,errors,min_us,p50_us,p90_us,p99_us,p999_us,max_us,mean_us\n")
                .containsPattern(
                        "\ntotal,[^,]+,[\\d.]+," + redis.call("GET", "a b").text() + ",0(,\\d+){7}\n$");
    }

    @Test
    void errorRepliesAreNotSamples() {
        Outcome outcome = sh("latency --duration 0.5 --json --command NOPE");
        assertThat(outcome.status()).isOne();
        assertThat(outcome.out())
                .containsPattern("\"span\":\"total\".*\"samples\":0,\"errors\":[1-9].*\"p99_us\":null");
        assertThat(outcome.err()).contains("unknown command");
    }

    @Test
    void failsWithWhatItHasWhenTheServerGoes() throws Exception {
        Process latency = start("latency --duration 0 -i 0.05");
        awaitOutput("interval,");
        server.kill();
        assertThat(latency.waitFor()).isOne();
        assertThat(output()).contains("total,", "Error: ");
    }

    @Test
    void theDoctorNamesTheServersEventsOfThisRunOnly() throws Exception {
        redis.run("CONFIG SET latency-monitor-threshold 20");
        redis.run("DEBUG SLEEP 0.031");
        Process latency = start("latency --duration 0 -i 0.05 --doctor");
        awaitOutput("s\n");
        redis.run("DEBUG SLEEP 0.2");
        sh("kill -INT " + latency.pid());
        assertThat(latency.waitFor()).isZero();
        assertThat(output())
                .contains("LATENCY: command took up to", "slow commands")
                .doesNotContain("0.031");
    }

    @Test
    void measuresTheMachineWithoutAServer() {
        server.kill();
        assertThat(sh("latency --intrinsic --duration 0.3").out()).containsPattern("total,[^,]+,[\\d.]+,[1-9]");
        assertThat(sh("cli --intrinsic-latency 0.3").out()).containsPattern("\nall +[1-9]");
    }

    @Test
    void theShellPrintsRedisClisLineForScripts() {
        assertThat(sh("cli --latency -i 0.5").out()).matches("\\d+ \\d+ \\d+\\.\\d\\d [1-9]\\d*\n");
        assertThat(sh("cli --latency-history --csv -i 0.1 | head -2").out()).matches("(\\d+,\\d+,[\\d.]+,\\d+\n){2}");
    }

    @ParameterizedTest
    @CsvSource({"latency -i 0.05, ┤", "cli --latency-dist -i 0.05, |100 µs"})
    void drawsOnATerminalUntilCtrlC(String command, String axis) {
        try (ShellScreen screen = new ShellScreen(this, command)) {
            screen.await(axis).await("µs").press("C-c").await("status ");
            assertThat(screen.text()).containsOnlyOnce("samples errors").contains("\nall ");
        }
    }

    @ParameterizedTest
    @CsvSource({"--max-p99 2, its unit", "--command MONITOR, its connection", "--rate 0, from 1 to", "GET k, --command"
    })
    void refusesWhatItCannotMeasure(String arguments, String complaint) {
        assertThat(sh("latency " + arguments).err()).contains(complaint).hasLineCount(1);
    }
}
