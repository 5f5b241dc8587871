package dev.kermes.server.cluster;

import dev.kermes.protocol.HashSlot;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.Flag;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.keyspace.Keyspace;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The keys of a request, or of a whole transaction, as far as routing cares. It is reused, and allocates nothing. */
final class RequestKeys {
    static final int NO_SLOT = -1;

    /** Of the first key. */
    int slot;

    /** Whether another key has another slot. */
    boolean crossesSlots;

    /** Whether all that is named is shard channels. */
    boolean onlyChannels;

    // These hold only after a look into the data.
    boolean anyPresent;
    boolean anyAbsent;
    boolean hasSeveral;

    private final Keyspace keys;
    private final Slice view = new Slice();
    private final IntConsumer placer = this::place;
    private final IntConsumer finder = this::find;
    private Request request = new Request();
    private @Nullable Slice first;

    RequestKeys(Keyspace keys) {
        this.keys = keys;
    }

    void reset() {
        slot = NO_SLOT;
        crossesSlots = false;
        onlyChannels = true;
        anyPresent = false;
        anyAbsent = false;
        hasSeveral = false;
        first = null;
    }

    int slotOfFirstArgument(Request request) {
        return keys.slotOf(request.argument(1, view));
    }

    void addSlots(CommandSpec spec, Request request) {
        onlyChannels &= spec.keys().isEmpty() || spec.has(Flag.PUBSUB);
        visit(spec, request, placer);
    }

    void lookUp(CommandSpec spec, Request request) {
        if (!spec.has(Flag.PUBSUB)) {
            keys.thaw();
            visit(spec, request, finder);
        }
    }

    /** Lets go of the last request, which may be large. */
    void clear() {
        reset();
        request = new Request();
        request.encoded(view);
    }

    private void visit(CommandSpec spec, Request request, IntConsumer visitor) {
        this.request = request;
        for (int i = 0; i < spec.keys().size(); i++) {
            spec.keys().get(i).find(request, visitor);
        }
    }

    private void place(int position) {
        int found = HashSlot.of(request.argument(position, view));
        slot = slot == NO_SLOT ? found : slot;
        crossesSlots |= found != slot;
    }

    private void find(int position) {
        Slice key = request.argument(position);
        boolean present = keys.peek(0, key) != null;
        anyPresent |= present;
        anyAbsent |= !present;
        first = first == null ? key : first;
        hasSeveral |= !key.equals(first);
    }
}
