package dev.kermes.shell.cluster;

import dev.kermes.protocol.HashSlot;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One line of CLUSTER NODES: what some node believes of itself or of another.
 *
 * @param primaryId the node that it replicates, or a dash
 * @param migrating for each slot that it is giving away, the node that gets it. Only a node's own line has these
 * @param importing for each slot that it is taking, the node that had it
 */
record NodeEntry(
        String id,
        HostPort address,
        int busPort,
        List<String> flags,
        String primaryId,
        long epoch,
        BitSet slots,
        Map<Integer, String> migrating,
        Map<Integer, String> importing) {
    private static final Pattern LINE = Pattern.compile(
            "(\\w{40}) ([\\w.:%-]*):(\\d{1,5})@(\\d{1,5})\\S* ([\\w,?]+) (\\w{40}|-) \\d+ \\d+ (\\d{1,18}) \\w+(.*)");
    private static final Pattern SLOTS =
            Pattern.compile(" (\\d{1,5})(?:-(\\d{1,5}))?| \\[(\\d{1,5})-([<>])-(\\w{40})]");

    /** Null if the line is not one of CLUSTER NODES. */
    static @Nullable NodeEntry parse(String text) {
        Matcher line = LINE.matcher(text);
        if (!line.matches()) {
            return null;
        }
        BitSet slots = new BitSet();
        Map<Integer, String> migrating = new TreeMap<>();
        Map<Integer, String> importing = new TreeMap<>();
        for (Matcher item = SLOTS.matcher(line.group(8)); item.find(); ) {
            boolean open = item.group(3) != null;
            int first = Integer.parseInt(item.group(open ? 3 : 1));
            int last = item.group(2) == null ? first : Integer.parseInt(item.group(2));
            if (first > last || last >= HashSlot.COUNT) {
                return null;
            } else if (open) {
                (item.group(4).equals(">") ? migrating : importing).put(first, item.group(5));
            } else {
                slots.set(first, last + 1);
            }
        }
        return new NodeEntry(
                line.group(1),
                new HostPort(line.group(2), Integer.parseInt(line.group(3))),
                Integer.parseInt(line.group(4)),
                List.of(line.group(5).split(",", -1)),
                line.group(6),
                Long.parseLong(line.group(7)),
                slots,
                migrating,
                importing);
    }

    boolean is(String flag) {
        return flags.contains(flag);
    }

    boolean isPrimary() {
        return is("master");
    }

    /** The slots that it is giving away or taking. */
    BitSet openSlots() {
        BitSet open = slotsOf(migrating);
        open.or(slotsOf(importing));
        return open;
    }

    static BitSet slotsOf(Map<Integer, String> moves) {
        BitSet slots = new BitSet();
        moves.keySet().forEach(slots::set);
        return slots;
    }
}
