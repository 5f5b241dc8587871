package dev.kermes.server.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class HistogramTest {
    @Test
    void agreesWithASortedArrayToWithinASixtyFourth() {
        SplittableRandom random = new SplittableRandom(7);
        long[] durations = new long[10_000];
        Arrays.setAll(durations, i -> random.nextLong(1L << random.nextInt(40)));
        Histogram histogram = new Histogram();
        Arrays.stream(durations).forEach(ns -> histogram.record(ns, 1));
        Arrays.sort(durations);
        for (int percent = 0; percent <= 100; percent++) {
            long exact = durations[Math.max(0, 100 * percent - 1)];
            assertThat(histogram.percentileNs(percent)).isBetween(exact, exact + exact / 64);
        }
        for (int bits = 0; bits < 42; bits++) {
            long bound = (1L << bits) - 1;
            assertThat(histogram.countUpTo(bound))
                    .isEqualTo(
                            Arrays.stream(durations).filter(ns -> ns <= bound).count());
        }
    }

    @Test
    void countsAnyDuration() {
        Histogram histogram = new Histogram();
        histogram.record(0, 1);
        histogram.record(Long.MAX_VALUE, 1);
        assertThat(histogram.count()).isEqualTo(2);
    }
}
