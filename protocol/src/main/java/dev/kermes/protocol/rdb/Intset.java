package dev.kermes.protocol.rdb;

/** The width of an integer (4 bytes), their count (4), then the integers in rising order. */
final class Intset extends Packed {
    private static final int HEADER_BYTES = 8;

    private int width;

    Intset(RdbInput in) {
        super(in, "an intset");
    }

    @Override
    void readHeader() throws RdbFault {
        width = (int) unsigned(4);
        unread = unsigned(4);
        check(width == 2 || width == 4 || width == 8, "has integers of no known width");
        check(unread > 0, "is empty");
    }

    @Override
    boolean readEntry() throws RdbFault {
        if (at == end) {
            return false;
        }
        boolean isFirst = at == start + HEADER_BYTES;
        long value = signed(width);
        check(isFirst || value > integer(), "is out of order");
        setInteger(value);
        return true;
    }
}
