package dev.kermes.shell.cluster;

import static dev.kermes.shell.io.Threads.SECOND_NS;

import dev.kermes.shell.cluster.SlotMover.Move;
import dev.kermes.shell.io.StatusLine;
import java.util.List;
import java.util.Locale;

/** Shows how far a plan has come: as a bar on a terminal, and in redis-cli's lines on any other output. */
final class MoveProgress implements AutoCloseable {
    private static final int BAR_WIDTH = 20;
    private static final long REDRAW_NS = SECOND_NS / 10;

    private final Console console;
    private final StatusLine status;
    private final boolean plain;
    private final boolean listsSlots;
    private final int total;
    private final long startNs = System.nanoTime();
    private long drawnNs = startNs - REDRAW_NS;
    private int slots;
    private long keys;
    private boolean inLine;

    /** Plain output has a line for each slot if {@code listsSlots}, and else one mark. */
    MoveProgress(List<Move> plan, Console console, boolean listsSlots) {
        this.console = console;
        this.status = new StatusLine(console.stdio());
        this.plain = !console.stdio().out().isTerminal() || !status.isShown();
        this.listsSlots = listsSlots;
        this.total = plan.stream().mapToInt(move -> move.slots().cardinality()).sum();
    }

    static String heading(Move move) {
        return "Moving " + move.slots().cardinality() + " slots from " + move.source() + " to " + move.target();
    }

    void onMove(Move move) {
        status.show("");
        endLine();
        if (!plain || !listsSlots) {
            console.say(heading(move));
        }
    }

    void onSlotBegun(int slot, Move move) {
        if (listsSlots) {
            write("Moving slot " + slot + " from " + move.source() + " to " + move.target() + ": ");
        }
    }

    void onKeys(int count, boolean stopping) {
        keys += count;
        if (listsSlots) {
            write(".".repeat(count));
        }
        draw(stopping);
    }

    void onSlotDone() {
        slots++;
        if (listsSlots) {
            endLine();
        } else {
            write("#");
        }
        draw(false);
    }

    @Override
    public void close() {
        status.close();
        endLine();
        if (!plain && slots == total) {
            console.say("[OK] Moved " + slots + " slots and " + keys + " keys.");
        }
    }

    @Override
    public String toString() {
        return slots + " of " + total + " slots";
    }

    private void write(String text) {
        if (plain) {
            console.write(text);
            inLine = true;
        }
    }

    private void endLine() {
        if (inLine) {
            console.say("");
            inLine = false;
        }
    }

    private void draw(boolean stopping) {
        long nowNs = System.nanoTime();
        if (plain || nowNs - drawnNs < REDRAW_NS) {
            return;
        }
        drawnNs = nowNs;
        int filled = BAR_WIDTH * slots / total;
        long leftSeconds = (nowNs - startNs) / Math.max(1, slots) * (total - slots) / SECOND_NS;
        String left =
                slots == 0 ? "" : String.format(Locale.ROOT, ", %d:%02d left", leftSeconds / 60, leftSeconds % 60);
        status.show(
                stopping
                        ? "Finishing this slot, " + keys + " keys so far. Ctrl-C again stops at once."
                        : "[" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "] " + 100 * slots / total + "%  "
                                + slots + "/" + total + " slots, " + keys + " keys" + left);
    }
}
