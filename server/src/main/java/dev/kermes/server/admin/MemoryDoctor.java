package dev.kermes.server.admin;

import static dev.kermes.server.command.Info.human;

import dev.kermes.server.keyspace.EvictionPolicy;
import dev.kermes.server.keyspace.Evictor;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** MEMORY DOCTOR: what is amiss with memory, in words, and what to do about it. */
final class MemoryDoctor {
    /** Less is not worth a remark. */
    private static final long NOTABLE_BYTES = 48 << 20;

    private MemoryDoctor() {}

    static String examine(Keyspace keys, Evictor evictor, long clientBytes) {
        Memory memory = keys.memory();
        EvictionPolicy policy = evictor.policy();
        long limit = Math.min(evictor.limit(), memory.room());
        List<String> findings = new ArrayList<>();
        if (memory.used() > limit - limit / 10 && !policy.evicts()) {
            findings.add(
                    "The data is at or near its limit, where writes get -OOM. Raise the limit, delete keys, or choose"
                            + " a maxmemory-policy.");
        }
        if (policy.scope() == EvictionPolicy.Scope.VOLATILE
                && memory.used() > limit / 2
                && IntStream.range(0, keys.databaseCount()).allMatch(number -> keys.deadlineCount(number) == 0)) {
            findings.add("The policy evicts only keys that expire, and there are none. At the limit, writes get -OOM.");
        }
        if (memory.resident() - memory.used() > NOTABLE_BYTES + memory.used() / 4) {
            findings.add(human(memory.resident() - memory.used()) + " lie unused between the data. Compaction returns"
                    + " them to the system, but not while a snapshot is being written.");
        }
        if (evictor.heldBytes() > NOTABLE_BYTES) {
            findings.add("About " + human(evictor.heldBytes()) + " of flushed data wait for a snapshot to end.");
        }
        if (clientBytes > NOTABLE_BYTES) {
            findings.add("Clients' buffers take " + human(clientBytes) + ". CLIENT LIST shows whose they are.");
        }
        StringBuilder text = new StringBuilder("The data takes " + human(memory.used()) + " and may take "
                + human(limit) + ". Its peak was " + human(memory.peak()) + ".\n");
        findings.forEach(finding -> text.append("\n* ").append(finding).append('\n'));
        return findings.isEmpty() ? text + "No problem was found.\n" : text.toString();
    }
}
