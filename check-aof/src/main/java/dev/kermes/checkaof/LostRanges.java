package dev.kermes.checkaof;

import dev.kermes.repair.RepairReport;

/** Reports the byte ranges that a salvage leaves out, and sums them. */
final class LostRanges {
    private final RepairReport report;
    private long bytes;

    LostRanges(RepairReport report) {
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
