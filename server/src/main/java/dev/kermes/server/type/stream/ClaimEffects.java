package dev.kermes.server.type.stream;

import dev.kermes.protocol.Slice;
import java.util.ArrayList;
import java.util.List;

/** How a delivery of stream entries is logged: as an XCLAIM that does the same whenever it is replayed. */
final class ClaimEffects {
    private static final Slice ANY_IDLE_TIME = Slice.of("0");
    private static final Slice TIME = Slice.of("TIME");
    private static final Slice RETRYCOUNT = Slice.of("RETRYCOUNT");
    private static final Slice FORCE = Slice.of("FORCE");
    private static final Slice JUSTID = Slice.of("JUSTID");

    private ClaimEffects() {}

    static List<Slice> arguments(
            Slice key, Slice group, Slice consumer, List<Slice> ids, long deliveredAtMs, long deliveries) {
        List<Slice> arguments = new ArrayList<>(List.of(key, group, consumer, ANY_IDLE_TIME));
        arguments.addAll(ids);
        arguments.addAll(List.of(TIME, Slice.of(deliveredAtMs), RETRYCOUNT, Slice.of(deliveries), FORCE, JUSTID));
        return arguments;
    }
}
