package dev.kermes.shell.inspect;

import dev.kermes.protocol.HashSlot;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.rdb.Crc64;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbKey;
import dev.kermes.protocol.rdb.RdbReader;
import dev.kermes.protocol.rdb.RdbVisitor;
import dev.kermes.protocol.rdb.RdbWriter;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.shell.cluster.PrimaryNode;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Joins the snapshots of a cluster's primaries into one that has each key and each function library once. */
final class SnapshotMerge {
    /** A longer value is copied without being held in memory. */
    private static final int MAX_STRING_BYTES = 16 << 20;

    private static final int BUFFER_BYTES = 64 << 10;

    /** The other properties describe one node, as its replication offset does. */
    private static final Set<String> KEPT_PROPERTIES = Set.of("redis-ver", "redis-bits", "ctime");

    private static final Pattern LIBRARY_NAME = Pattern.compile("\\A.*?[ \\t]['\"]?(?i:name)=['\"]?(\\w+)");

    /** One primary's snapshot. */
    record Part(PrimaryNode primary, FileWindow file) {}

    private final Consumer<Slice> sink;
    private final Consumer<String> onWarning;
    private final ByteQueue pending = new ByteQueue();
    private final RdbWriter writer = new RdbWriter(pending);
    private final Crc64 crc = new Crc64();
    private final Map<String, Slice> libraries = new HashMap<>();

    /** Two nodes can have a key of a slot that is being moved, so the names in those slots are remembered. */
    private final BitSet openSlots = new BitSet();

    private final Set<String> openKeys = new HashSet<>();
    private int database = -1;
    private long size;

    SnapshotMerge(Consumer<Slice> sink, Consumer<String> onWarning) {
        this.sink = sink;
        this.onWarning = onWarning;
    }

    /** Of two copies, that of the earlier part is kept. Returns the size. */
    long write(List<Part> parts) throws IOException {
        int version = Rdb.CHECKSUM_VERSION;
        for (Part part : parts) {
            version = Math.max(version, RdbReader.open(part.file).version());
            openSlots.or(part.primary.importing());
        }
        writer.header(version);
        for (int i = 0; i < parts.size(); i++) {
            new Copier(parts.get(i), i == 0).run();
        }
        drain();
        Slice trailer = RdbWriter.trailer(crc);
        sink.accept(trailer);
        return size + trailer.length();
    }

    private void append(byte[] bytes, int offset, int length) {
        pending.add(bytes, offset, length);
        if (pending.size() >= BUFFER_BYTES) {
            drain();
        }
    }

    private void drain() {
        for (Slice view = new Slice(); !pending.isEmpty(); pending.skip(view.length())) {
            crc.update(pending.peek(view));
            sink.accept(view);
            size += view.length();
        }
    }

    /** Copies the records of one part that belong in the whole, byte for byte. */
    private final class Copier implements RdbVisitor {
        private final Part part;
        private final boolean isFirst;
        private final RdbReader reader;
        private boolean wanted;
        private long strays;

        Copier(Part part, boolean isFirst) throws IOException {
            this.part = part;
            this.isFirst = isFirst;
            this.reader = RdbReader.open(part.file);
            reader.setStringLimit(MAX_STRING_BYTES);
        }

        void run() throws IOException {
            for (long start = reader.position(); reader.next(this); start = reader.position()) {
                if (wanted || (isFirst && reader.lastRecord() == RdbReader.RecordKind.MODULE_AUX)) {
                    part.file.copy(start, reader.position(), SnapshotMerge.this::append);
                }
                wanted = false;
            }
            if (strays > 0) {
                onWarning.accept("Warning: left out " + strays + " keys that " + part.primary
                        + " has in other nodes' slots, where no client sees them."
                        + " See --cluster fix --cluster-search-multiple-owners.");
            }
        }

        @Override
        public void onAux(Slice name, Slice value) {
            wanted = isFirst && KEPT_PROPERTIES.contains(name.toString());
        }

        @Override
        public void onFunction(Slice code) throws IOException {
            Matcher name = LIBRARY_NAME.matcher(code.toString());
            if (!name.find()) {
                throw reader.fault("a function library has no name, or is larger than 16 MiB");
            }
            Slice known = libraries.putIfAbsent(name.group(1), code.copy());
            wanted = known == null;
            if (known != null && !known.equals(code)) {
                onWarning.accept("Warning: left out the function library " + name.group(1) + " of " + part.primary
                        + ", which differs from another node's of that name.");
            }
        }

        @Override
        public boolean passesOverModule(String name) {
            return true;
        }

        @Override
        public void onKey(RdbKey key) {
            int slot = HashSlot.of(key.name());
            boolean nameIsHidden = key.name().length() == 0 && key.valueStart() - key.nameStart() > 1;
            if (!nameIsHidden && !part.primary.serves(slot)) {
                strays++;
                return;
            }
            wanted = nameIsHidden || !openSlots.get(slot) || openKeys.add(key.database() + ":" + key.name());
            if (key.database() != database) {
                database = key.database();
                writer.select(database);
            }
        }
    }
}
