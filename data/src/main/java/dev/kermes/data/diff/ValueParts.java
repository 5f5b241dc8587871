package dev.kermes.data.diff;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.kermes.data.job.Display;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.RdbKey;
import dev.kermes.protocol.rdb.RdbType;
import dev.kermes.protocol.rdb.StreamId;
import dev.kermes.protocol.rdb.timeseries.SeriesHeader;
import dev.kermes.protocol.rdb.timeseries.SeriesReader;
import dev.kermes.protocol.rdb.timeseries.StoredChunk;
import dev.kermes.protocol.rdb.vectorset.VectorElement;
import dev.kermes.protocol.rdb.vectorset.VectorSetHeader;
import dev.kermes.protocol.rdb.vectorset.VectorSetReader;
import dev.kermes.repair.export.KeyVisitor;
import dev.kermes.repair.export.ValueSurvey;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a value into parts that mean the same in every encoding, such as one field with its value, and hashes each. The
 * sum of those hashes is the value's digest, whatever their order.
 */
final class ValueParts implements KeyVisitor {
    /** What a part is, and how its label reads. */
    enum Kind {
        VALUE("the value"),
        INDEX("element"),
        MEMBER("member"),
        FIELD("field"),
        FIELD_DEADLINE("the deadline of field"),
        ENTRY("entry"),
        GROUP("group"),
        CONSUMER("group and consumer"),
        PENDING("group and pending entry"),
        OWNER("the owner of group and pending entry"),
        STATE("the"),
        /** Older servers have none, so these are summed apart. */
        COUNTER("the counter");

        private final String words;

        Kind(String words) {
            this.words = words;
        }

        String describe(Slice label) {
            return switch (this) {
                case VALUE -> words;
                case INDEX, ENTRY, STATE -> words + " " + label;
                default -> words + " " + Display.quote(label);
            };
        }
    }

    /** The label lasts only for the call. */
    interface Listener {
        void onPart(Kind kind, Slice label, long hash);
    }

    private static final Slice NO_LABEL = new Slice();

    private final HashStream128 hash = Hashing.murmur3_128().hashStream();
    private final long nowMs;
    private final Listener listener;
    private RdbType type = RdbType.STRING;
    private boolean isVectorSet;
    private boolean isSeries;
    private boolean isCompressed;
    private boolean hasCounters;
    private @Nullable Kind openKind;
    private Slice openLabel = NO_LABEL;
    private String group = "";
    private Slice consumer = NO_LABEL;
    private long position;
    long high;
    long low;
    long counters;
    long parts;

    /** Fields that have expired by {@code nowMs} are left out. */
    ValueParts(long nowMs, Listener listener) {
        this.nowMs = nowMs;
        this.listener = listener;
    }

    @Override
    public boolean takesStringPieces() {
        return true;
    }

    @Override
    public boolean keepsModuleData() {
        return true;
    }

    @Override
    public void onKey(RdbKey key) {
        type = key.type();
        isSeries = SeriesReader.FORMAT.equals(key.module());
        isVectorSet = VectorSetReader.FORMAT.equals(key.module());
        hasCounters = key.encoding() != RdbEncoding.STREAM;
        openKind = null;
        position = 0;
        high = 0;
        low = 0;
        counters = 0;
        parts = 0;
        if (type == RdbType.STRING || type == RdbType.MODULE) {
            begin(Kind.VALUE, NO_LABEL);
        }
    }

    @Override
    public void onKeyEnd(RdbKey key) {
        end();
        if (key.hasMetadata() && parts > 0) {
            state("metadata");
            put(key.metadata());
        }
        end();
    }

    @Override
    public void onString(Slice value) {
        onStringPiece(value);
    }

    @Override
    public void onStringPiece(Slice piece) {
        hash.putBytes(piece.array(), piece.offset(), piece.length());
    }

    @Override
    public void onModuleBytes(Slice piece) {
        onStringPiece(piece);
    }

    @Override
    public void onModuleChunk(long cursor, Slice chunk) {
        if (isVectorSet && cursor == VectorSetHeader.ELEMENT_CURSOR) {
            // Each server numbers and links the same elements in its own way.
            VectorElement element = Objects.requireNonNull(VectorElement.parse(chunk));
            begin(Kind.MEMBER, element.name());
            put(element.content());
            end();
        } else if (isSeries) {
            putSeries(cursor, chunk);
        } else {
            onStringPiece(chunk);
        }
    }

    @Override
    public void onElement(Slice element) {
        if (type == RdbType.LIST) {
            onArrayElement(position++, element);
        } else {
            begin(Kind.MEMBER, element);
            end();
        }
    }

    @Override
    public void onArray(long count, long insertIndex) {
        state("insert index").putLong(insertIndex);
    }

    @Override
    public void onArrayElement(long index, Slice value) {
        begin(Kind.INDEX, index >= 0 ? Slice.of(index) : Slice.of(Long.toUnsignedString(index)));
        put(value);
    }

    /** Some encodings keep the sign of a zero, and others do not. */
    @Override
    public void onScored(Slice member, double score) {
        begin(Kind.MEMBER, member).putDouble(score == 0 ? 0 : score);
        end();
    }

    @Override
    public void onField(Slice field, Slice value, long expiresAtMs) {
        if (type == RdbType.STREAM) {
            put(field);
            put(value);
        } else if (expiresAtMs == Rdb.NONE || expiresAtMs > nowMs) {
            begin(Kind.FIELD, field);
            put(value);
            if (expiresAtMs != Rdb.NONE) {
                begin(Kind.FIELD_DEADLINE, field).putLong(expiresAtMs);
            }
            end();
        }
    }

    @Override
    public void onStreamEntry(long ms, long sequence, long fields) {
        begin(Kind.ENTRY, new StreamId(ms, sequence).text());
    }

    @Override
    public void onStreamState(StreamId last, StreamId lastDeleted, long entriesAdded) {
        state("last id").putLong(last.ms()).putLong(last.sequence());
        if (hasCounters) {
            begin(Kind.COUNTER, Slice.of("entries-added")).putLong(entriesAdded);
            begin(Kind.COUNTER, Slice.of("max-deleted-entry-id"))
                    .putLong(lastDeleted.ms())
                    .putLong(lastDeleted.sequence());
        }
    }

    @Override
    public void onGroup(Slice name, StreamId lastDelivered, long entriesRead) {
        group = name.toString();
        begin(Kind.GROUP, name.copy()).putLong(lastDelivered.ms()).putLong(lastDelivered.sequence());
    }

    @Override
    public void onPending(StreamId id, long deliveredAtMs, long deliveries) {
        begin(Kind.PENDING, Slice.of(group + " " + id)).putLong(deliveries);
    }

    @Override
    public void onConsumer(Slice name, long seenAtMs, long activeAtMs) {
        consumer = name.copy();
        begin(Kind.CONSUMER, Slice.of(group + " " + name)).putInt(group.length());
    }

    @Override
    public void onOwned(StreamId id) {
        begin(Kind.OWNER, Slice.of(group + " " + id));
        put(consumer);
    }

    @Override
    public void onIdempotence(long durationSeconds, long maxSize) {
        if (!ValueSurvey.areDefaultLimits(durationSeconds, maxSize)) {
            state("limits for idempotent ids").putLong(durationSeconds).putLong(maxSize);
        }
    }

    private HashStream128 state(String what) {
        return begin(Kind.STATE, Slice.of(what));
    }

    /** The part stays open until the next one begins, so a label that the reader will reuse needs {@link #end}. */
    private HashStream128 begin(Kind kind, Slice label) {
        end();
        openKind = kind;
        openLabel = label;
        hash.reset().putInt(kind.words.hashCode());
        put(label);
        return hash;
    }

    private void put(Slice bytes) {
        hash.putInt(bytes.length()).putBytes(bytes.array(), bytes.offset(), bytes.length());
    }

    private void end() {
        if (openKind == null) {
            return;
        }
        HashValue128 value = hash.get();
        if (openKind == Kind.COUNTER) {
            counters += value.getLeastSignificantBits();
        } else {
            high += value.getMostSignificantBits();
            low += value.getLeastSignificantBits();
        }
        parts++;
        listener.onPart(openKind, openLabel, value.getLeastSignificantBits());
        openKind = null;
    }

    /** Each server cuts the samples into chunks in its own way, and DUMP leaves out the rules. */
    private void putSeries(long cursor, Slice chunk) {
        if (cursor == SeriesReader.HEADER_CURSOR) {
            SeriesHeader header = Objects.requireNonNull(SeriesHeader.of(chunk));
            isCompressed = header.settings().compressed();
            SeriesHeader.Totals none = new SeriesHeader.Totals(0, 0, 0, 0);
            onStringPiece(
                    header.withKey(NO_LABEL).withoutRules().withTotals(none).toChunk());
        } else {
            Objects.requireNonNull(StoredChunk.of(chunk, isCompressed))
                    .passTo((timestamp, value) -> hash.putLong(timestamp).putLong(value));
        }
    }
}
