package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.timeseries.DuplicatePolicy;
import dev.kermes.protocol.rdb.timeseries.Rule;
import dev.kermes.protocol.rdb.timeseries.SeriesHeader;
import dev.kermes.protocol.rdb.timeseries.SeriesReader;
import dev.kermes.protocol.rdb.timeseries.SeriesSettings;
import dev.kermes.protocol.rdb.timeseries.StoredChunk;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.value.Cell;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.Value;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A time series. Its cell has a {@link ChunkList}, the settings, and the addresses of a block of {@link Labels} and of a
 * {@link RuleBlock}, if it has those. The cell never changes its size.
 */
public final class Series implements Value {
    private static final int RETENTION = ChunkList.HEADER_BYTES;
    private static final int IGNORE_MS = RETENTION + 8;
    private static final int IGNORE_DIFFERENCE = IGNORE_MS + 8;
    private static final int LABELS = IGNORE_DIFFERENCE + 8;
    private static final int RULES = LABELS + 8;
    private static final int CHUNK_BYTES = RULES + 8;
    private static final int COMPRESSED = CHUNK_BYTES + 4;
    private static final int POLICY = COMPRESSED + 1;
    private static final int CELL_BYTES = POLICY + 1;

    /** So many samples count as an element, for those who pace their work by elements. */
    private static final int ELEMENT_SAMPLES = 16;

    final ChunkList chunks;
    private final Cell cell;
    private final Memory memory;

    Series(Cell cell) {
        this.cell = cell;
        memory = cell.memory();
        chunks = new ChunkList(cell);
    }

    /** Makes a new value a series with no samples. */
    void create(SeriesSettings settings, List<Slice> labels) {
        cell.resize(CELL_BYTES);
        memory.zero(cell.address(), CELL_BYTES);
        configure(settings);
        setLabels(labels);
    }

    SeriesSettings settings() {
        return new SeriesSettings(
                retentionMs(), chunkBytes(), isCompressed(), policy(), field(IGNORE_MS), ignoreDifference());
    }

    /** Once there are samples, it must stay as compressed as it is. */
    void configure(SeriesSettings settings) {
        assertWritable();
        memory.putLong(cell.address(), RETENTION, settings.retentionMs());
        memory.putLong(cell.address(), IGNORE_MS, settings.ignoreMs());
        memory.putDouble(cell.address() + IGNORE_DIFFERENCE, settings.ignoreDifference());
        memory.putInt(cell.address() + CHUNK_BYTES, settings.chunkBytes());
        memory.putByte(cell.address() + COMPRESSED, settings.compressed() ? 1 : 0);
        memory.putByte(cell.address() + POLICY, settings.policy().number());
    }

    long retentionMs() {
        return field(RETENTION);
    }

    /** The earliest timestamp that the retention lets queries see. */
    long horizon() {
        return retentionMs() == 0 ? 0 : Math.max(chunks.lastTimestamp() - retentionMs(), 0);
    }

    int chunkBytes() {
        return memory.getInt(cell.address(), CHUNK_BYTES);
    }

    boolean isCompressed() {
        return memory.getByte(cell.address(), COMPRESSED) != 0;
    }

    DuplicatePolicy policy() {
        return DuplicatePolicy.numbered(memory.getByte(cell.address(), POLICY));
    }

    /** Whether a sample is as close to the last one as IGNORE says. */
    boolean isCloseToLast(long timestamp, double value) {
        long gapMs = timestamp - chunks.lastTimestamp();
        return gapMs >= 0
                && gapMs <= field(IGNORE_MS)
                && !chunks.isEmpty()
                && Math.abs(value - chunks.lastValue()) <= ignoreDifference();
    }

    /** Names and values in turn. */
    List<Slice> labels() {
        return field(LABELS) == 0 ? List.of() : Labels.read(memory, field(LABELS));
    }

    /** The database must be told, unless the value is new. */
    void setLabels(List<Slice> labels) {
        replace(LABELS, labels.isEmpty() ? 0 : Labels.write(memory, labels));
    }

    int ruleCount() {
        return field(RULES) == 0 ? 0 : RuleBlock.count(memory, field(RULES));
    }

    StoredRule rule(int index) {
        return RuleBlock.rule(memory, field(RULES), index);
    }

    /** Some may have lost their destination: see {@link Links}. */
    List<Rule> rules() {
        return IntStream.range(0, ruleCount()).mapToObj(i -> rule(i).describe()).toList();
    }

    /** The key that has, or once had, a rule to this series. */
    @Nullable
    Slice source() {
        return field(RULES) == 0 ? null : RuleBlock.source(memory, field(RULES));
    }

    void setLinks(@Nullable Slice source, List<Rule> rules) {
        replace(RULES, source == null && rules.isEmpty() ? 0 : RuleBlock.write(memory, source, rules));
    }

    void assertWritable() {
        cell.assertWritable();
    }

    @Override
    public long size() {
        return cell.length() == 0 ? 0 : 1 + chunks.count();
    }

    /** The cursor counts chunks. */
    @Override
    public long export(long cursor, int count, Elements to) {
        if (cursor == 0) {
            to.moduleChunk(SeriesReader.HEADER_CURSOR, header().toChunk());
        }
        ChunkReader reader = new ChunkReader((int) Math.min(chunks.samples(), ChunkReader.BATCH));
        int index = (int) cursor;
        for (long left = (long) count * ELEMENT_SAMPLES; left > 0 && index < chunks.count(); index++) {
            long chunk = chunks.get(index);
            StoredChunk stored = new StoredChunk(isCompressed(), Chunk.capacity(memory, chunk));
            for (reader.open(memory, chunk, isCompressed()); reader.fill(); ) {
                for (int i = 0; i < reader.size; i++) {
                    stored.add(reader.timestamps[i], Double.doubleToRawLongBits(reader.values[i]));
                }
            }
            to.moduleChunk(SeriesReader.HEADER_CURSOR + 1 + index, stored.toChunk());
            left -= ELEMENT_SAMPLES + Chunk.count(memory, chunk);
        }
        return index == chunks.count() ? 0 : index;
    }

    @Override
    public void moduleChunk(long cursor, Slice chunk) {
        if (cursor == SeriesReader.HEADER_CURSOR) {
            SeriesHeader header = Objects.requireNonNull(SeriesHeader.of(chunk));
            create(header.settings(), header.labels());
            setLinks(header.source(), header.rules());
            return;
        }
        StoredChunk stored = Objects.requireNonNull(StoredChunk.of(chunk, isCompressed()));
        ChunkBuilder builder = new ChunkBuilder();
        builder.start(isCompressed(), stored.capacity());
        stored.passTo((timestamp, value) -> builder.add(timestamp, Double.longBitsToDouble(value)));
        chunks.makeRoom();
        chunks.insert(chunks.count(), builder.toNewBlock(memory));
    }

    /** The copy takes no part in any rule. */
    @Override
    public void copyTo(Value target) {
        Series copy = (Series) target;
        copy.create(settings(), labels());
        for (int i = 0; i < chunks.count(); i++) {
            copy.chunks.makeRoom();
            copy.chunks.insert(i, memory.duplicate(chunks.get(i)));
        }
    }

    @Override
    public long compact(long cursor) {
        for (int offset = LABELS; cursor == 0 && offset <= RULES; offset += Long.BYTES) {
            if (field(offset) != 0) {
                memory.putLong(cell.address(), offset, memory.relocate(field(offset)));
            }
        }
        return chunks.compact(cursor);
    }

    @Override
    public long footprint(int samples) {
        return cell.length() == 0 ? 0 : chunks.footprint() + bytesOf(LABELS) + bytesOf(RULES);
    }

    @Override
    public long release(long cursor) {
        if (cell.length() == 0) {
            return 0;
        }
        for (int offset = LABELS; cursor == 0 && offset <= RULES; offset += Long.BYTES) {
            if (field(offset) != 0) {
                memory.free(field(offset));
            }
        }
        return chunks.release(cursor);
    }

    private SeriesHeader header() {
        SeriesHeader.Totals totals =
                new SeriesHeader.Totals(chunks.count(), chunks.samples(), chunks.lastTimestamp(), chunks.lastValue());
        return new SeriesHeader(((Entry) cell).key(), settings(), totals, labels(), source(), rules());
    }

    private double ignoreDifference() {
        return memory.getDouble(cell.address(), IGNORE_DIFFERENCE);
    }

    private void replace(int offset, long block) {
        assertWritable();
        if (field(offset) != 0) {
            memory.free(field(offset));
        }
        memory.putLong(cell.address(), offset, block);
    }

    private int bytesOf(int offset) {
        return field(offset) == 0 ? 0 : memory.capacity(field(offset));
    }

    private long field(int offset) {
        return memory.getLong(cell.address(), offset);
    }
}
