package dev.kermes.protocol.rdb;

/** Size (4 bytes), offset of the last entry (4), count (2), entries, 0xff. Each starts with the length of the last. */
final class Ziplist extends Packed {
    private static final int WIDE_LENGTH = 0xfe;

    private long lastEntry;
    private int previousLength;

    Ziplist(RdbInput in) {
        super(in, "a ziplist");
    }

    @Override
    void readHeader() throws RdbFault {
        readSize();
        lastEntry = unsigned(4);
        readCount();
        previousLength = 0;
    }

    @Override
    boolean readEntry() throws RdbFault {
        int entry = at;
        int previous = unsignedByte();
        if (previous == TERMINATOR) {
            check(entry - previousLength - start == lastEntry, "misplaces its last entry");
            return false;
        }
        check((previous == WIDE_LENGTH ? unsigned(4) : previous) == previousLength, "has a broken chain of entries");
        int first = unsignedByte();
        switch (first >> 6) {
            case 0 -> setText(first);
            case 1 -> setText((first & 0x3f) << 8 | unsignedByte());
            case 2 -> setText(Rdb.bigEndian(bytes, take(4), 4));
            default -> setInteger(readInteger(first));
        }
        previousLength = at - entry;
        return true;
    }

    private long readInteger(int first) throws RdbFault {
        return switch (first) {
            case 0xfe -> signed(1);
            case 0xc0 -> signed(2);
            case 0xf0 -> signed(3);
            case 0xd0 -> signed(4);
            case 0xe0 -> signed(8);
            default -> {
                check(first >= 0xf1 && first <= 0xfd, "has an entry of no known kind");
                yield first - 0xf1;
            }
        };
    }
}
