package dev.kermes.shell.latency;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.kermes.protocol.Slice;
import dev.kermes.shell.io.OutputWriter;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.HdrHistogram.HistogramLogWriter;

/** Every interval's whole histogram, in the .hlog format that HdrHistogram's tools read. */
final class HistogramLog implements LatencyView {
    private final OutputWriter out;
    /** The library's writer swallows errors, so it writes here first. */
    private final ByteArrayOutputStream text = new ByteArrayOutputStream();

    private final HistogramLogWriter writer = new HistogramLogWriter(new PrintStream(text, true, US_ASCII));

    HistogramLog(OutputWriter out) {
        this.out = out;
        long startMs = System.currentTimeMillis();
        writer.outputLogFormatVersion();
        writer.outputStartTime(startMs);
        writer.setBaseTime(startMs);
        writer.outputLegend();
    }

    @Override
    public void onInterval(Samples interval, Samples total) {
        writer.outputIntervalHistogram(interval.samples());
        out.write(Slice.of(text.toByteArray())).flush();
        text.reset();
    }
}
