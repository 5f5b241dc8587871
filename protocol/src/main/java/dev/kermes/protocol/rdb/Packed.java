package dev.kermes.protocol.rdb;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.RdbFault.Kind;

/** Walks the entries of a small collection that is packed into one string, checking every byte of its structure. */
abstract class Packed {
    static final int TERMINATOR = 0xff;
    /** In place of a 16-bit count that is too large. */
    static final int UNCOUNTED = 0xffff;

    private final RdbInput in;
    private final String format;
    private long fileOffset;

    byte[] bytes = {};
    int start;
    int at;
    int end;

    /** The entries that the header promises and that have not come yet; negative if it does not say. */
    long unread;

    private boolean isInteger;
    private long integer;
    private int textStart;
    private int textLength;

    Packed(RdbInput in, String format) {
        this.in = in;
        this.format = format;
    }

    /** Checks the header, and moves past it. */
    abstract void readHeader() throws RdbFault;

    /** Reads one entry with {@link #setText} or {@link #setInteger}, or returns false at the end. */
    abstract boolean readEntry() throws RdbFault;

    final Packed open(Slice blob, long fileOffset) throws RdbFault {
        this.fileOffset = fileOffset;
        bytes = blob.array();
        start = blob.offset();
        at = start;
        end = start + blob.length();
        readHeader();
        return this;
    }

    final boolean next() throws RdbFault {
        if (readEntry()) {
            check(unread-- != 0, "has more entries than it counts");
            return true;
        }
        check(unread <= 0, "has fewer entries than it counts");
        check(at == end, "ends before its last byte");
        return false;
    }

    /** Moves to an entry that must be there. */
    final Packed more() throws RdbFault {
        check(next(), "lacks an entry");
        return this;
    }

    /** The entry as a string. It lasts as long as the packed string does, and its holder is not used again. */
    final Slice text(StringHolder holder) {
        return isInteger ? holder.setInteger(integer) : holder.view.set(bytes, textStart, textLength);
    }

    final long integer() throws RdbFault {
        check(isInteger, "has text in place of a number");
        return integer;
    }

    /** The entry as a score, or NaN. */
    final double score(StringHolder holder) {
        return isInteger ? (double) integer : Doubles.parseSaturating(text(holder));
    }

    final void check(boolean condition, String complaint) throws RdbFault {
        if (!condition) {
            throw in.fault(Kind.DAMAGED, fileOffset, format + " " + complaint);
        }
    }

    /** Moves past {@code count} bytes, and returns the index of the first. */
    final int take(long count) throws RdbFault {
        check(count <= end - at, "has an entry that reaches past its end");
        at += (int) count;
        return at - (int) count;
    }

    final int unsignedByte() throws RdbFault {
        return bytes[take(1)] & 0xff;
    }

    final long unsigned(int count) throws RdbFault {
        return Rdb.littleEndian(bytes, take(count), count);
    }

    final long signed(int count) throws RdbFault {
        return Rdb.signedLittleEndian(bytes, take(count), count);
    }

    final void setText(long length) throws RdbFault {
        isInteger = false;
        textStart = take(length);
        textLength = (int) length;
    }

    final void setInteger(long integer) {
        isInteger = true;
        this.integer = integer;
    }

    final void readSize() throws RdbFault {
        check(unsigned(4) == end - start, "is not as long as it says");
    }

    final void readCount() throws RdbFault {
        long count = unsigned(2);
        unread = count == UNCOUNTED ? -1 : count;
    }
}
