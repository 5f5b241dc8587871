package dev.kermes.checkaof;

import dev.kermes.repair.Report;

/** Reports the byte ranges that a salvage leaves out, and sums them. */
final class Losses {
    private final Report report;
    private long bytes;

    Losses(Report report) {
        this.report = report;
    }

    void add(String file, long start, long end, String reason) {
        if (end > start) {
            bytes += end - start;
            report.lost(file, start, end, reason);
        }
    }

    void notice(String message) {
        report.notice(message);
    }

    long bytes() {
        return bytes;
    }
}
