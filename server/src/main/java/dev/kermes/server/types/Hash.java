package dev.kermes.server.types;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Table;
import org.jspecify.annotations.Nullable;

/** Fields with values: packed in turn while they are few and short, and in a table from then on. */
public final class Hash implements Named {
    private final Cell cell;

    /** Null while the hash is packed. */
    private @Nullable Members members;

    Hash(Cell cell) {
        this.cell = cell;
        members = cell.encoding() == Encoding.TABLE_HASH ? new Members(cell) : null;
    }

    @Override
    public long size() {
        return members == null ? new Packed(cell).count() / 2 : members.table.size();
    }

    public @Nullable Slice get(Slice field) {
        if (members != null) {
            long item = members.find(field);
            return item == 0 ? null : members.value(item);
        }
        Packed packed = new Packed(cell);
        int at = packed.find(field, 2);
        return at == Packed.NOT_FOUND ? null : packed.get(packed.next(at));
    }

    /** The length of a field's value, or -1 if it is absent. */
    public int valueLength(Slice field) {
        if (members != null) {
            long item = members.find(field);
            return item == 0 ? -1 : members.valueLength(item);
        }
        Packed packed = new Packed(cell);
        int at = packed.find(field, 2);
        return at == Packed.NOT_FOUND ? -1 : packed.length(packed.next(at));
    }

    /** Returns whether the field is new. */
    public boolean put(Slice field, Slice value) {
        if (members != null) {
            return members.put(field, value);
        }
        Limits limits = cell.limits();
        Packed packed = new Packed(cell);
        if (Math.max(field.length(), value.length()) <= limits.hashMaxListpackValue
                && packed.hasRoomFor((long) field.length() + value.length())) {
            int at = packed.find(field, 2);
            if (at != Packed.NOT_FOUND) {
                packed.splice(packed.next(at), 1, value);
                return false;
            }
            if (packed.count() / 2 < limits.hashMaxListpackEntries) {
                packed.splice(packed.end(), 0, field, value);
                return true;
            }
        }
        unpack();
        return put(field, value);
    }

    /** Makes the hash a table, however small it is. If it fails, nothing changed. */
    public void unpack() {
        if (members == null) {
            Packed packed = new Packed(cell);
            members = Members.convert(cell, Encoding.TABLE_HASH, Table.HEADER_BYTES, table -> {
                for (int at = Packed.FIRST; at < packed.end(); at = packed.skip(at, 2)) {
                    table.put(packed.get(at), packed.get(packed.next(at)));
                }
            });
        }
    }

    @Override
    public boolean remove(Slice field) {
        return members == null ? new Packed(cell).remove(field, 2) : members.remove(field);
    }

    @Override
    public void field(Slice field, Slice value) {
        put(field, value);
    }

    @Override
    public void random(Elements to) {
        if (members != null) {
            long item = members.table.random();
            to.field(members.name(item), members.value(item));
            return;
        }
        Packed packed = new Packed(cell);
        int at = packed.skip(Packed.FIRST, 2 * cell.memory().random().nextInt(packed.count() / 2));
        to.field(packed.get(at), packed.get(packed.next(at)));
    }

    @Override
    public long export(long cursor, int count, Elements to) {
        Members table = members;
        if (table != null) {
            return table.table.scan(cursor, count, item -> to.field(table.name(item), table.value(item)));
        }
        Packed packed = new Packed(cell);
        for (int at = Packed.FIRST; at < packed.end(); at = packed.skip(at, 2)) {
            to.field(packed.get(at), packed.get(packed.next(at)));
        }
        return 0;
    }

    @Override
    public long compact(long cursor) {
        return members == null ? 0 : members.compact(cursor);
    }

    @Override
    public long footprint(int samples) {
        return members == null ? 0 : members.table.footprint(samples);
    }

    @Override
    public long release(long cursor) {
        return members == null ? 0 : members.release(cursor);
    }
}
