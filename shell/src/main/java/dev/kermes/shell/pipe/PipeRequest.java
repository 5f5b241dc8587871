package dev.kermes.shell.pipe;

import dev.kermes.protocol.HashSlot;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Request;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What a node runs or redirects as a whole: one command, or a transaction from its MULTI to its end. */
final class PipeRequest {
    static final int NO_SLOT = -1;

    private final List<Request> commands = new ArrayList<>(1);
    private final List<Slice> keys = new ArrayList<>(1);
    private long[] places = new long[1];
    private long bytes;
    private int slot = NO_SLOT;
    private boolean crossesSlots;

    /** The command must own its bytes. */
    PipeRequest add(Request command, long place, List<Slice> itsKeys) {
        if (commands.size() == places.length) {
            places = Arrays.copyOf(places, 2 * places.length);
        }
        places[commands.size()] = place;
        commands.add(command);
        bytes += command.size();
        for (Slice key : itsKeys) {
            int keySlot = HashSlot.of(key);
            crossesSlots |= slot != NO_SLOT && slot != keySlot;
            slot = keySlot;
            keys.add(key);
        }
        return this;
    }

    List<Request> commands() {
        return commands;
    }

    boolean isTransaction() {
        return commands.size() > 1;
    }

    /** With any repeats. */
    List<Slice> keys() {
        return keys;
    }

    /** The {@link PipeInput#place} of one of its commands. */
    long place(int index) {
        return places[index];
    }

    long bytes() {
        return bytes;
    }

    int slot() {
        return slot;
    }

    boolean crossesSlots() {
        return crossesSlots;
    }
}
