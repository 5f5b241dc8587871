package dev.kermes.protocol.rdb;

import dev.kermes.protocol.rdb.RdbFault.Kind;
import java.io.IOException;

/** What a module stored: its id, then tagged items that can be passed over without understanding them. */
final class ModuleData {
    private static final String NAME_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    private static final int NAME_LENGTH = 9;

    static final int END = 0;
    private static final int SIGNED = 1;
    static final int UNSIGNED = 2;
    private static final int FLOAT = 3;
    static final int DOUBLE = 4;
    static final int STRING = 5;

    private ModuleData() {}

    static void read(RdbInput in, boolean tagged, RdbVisitor visitor) throws IOException {
        long start = in.position();
        long id = in.number();
        if (in.position() - start != 1 + Long.BYTES) {
            throw in.fault(Kind.DAMAGED, start, "expected the id of a module");
        }
        String name = name(id).replace(BloomShape.TYPE, BloomShape.TYPE + " in an unknown or very old layout");
        if (!tagged || !visitor.passesOverModule(name)) {
            throw in.fault(Kind.UNSUPPORTED, start, "data of the module type " + name + ", which Kermes cannot load");
        }
        StringHolder text = new StringHolder();
        for (int tag = in.unsignedByte(); tag != END; tag = in.unsignedByte()) {
            switch (tag) {
                case SIGNED, UNSIGNED -> in.number();
                case FLOAT -> in.littleEndian(Float.BYTES);
                case DOUBLE -> in.littleEndian(Double.BYTES);
                case STRING -> in.string(text);
                default -> throw in.damage("data of the module type " + name + " has an item of no known kind");
            }
        }
    }

    /** The id of a type at version 0. */
    static long id(String name) {
        long letters = name.chars().mapToLong(NAME_LETTERS::indexOf).reduce(0, (id, letter) -> id << 6 | letter);
        return letters << (Long.SIZE - 6 * NAME_LENGTH);
    }

    /** Six bits a letter, from the top; the ten bits left are the module's own version. */
    private static String name(long id) {
        StringBuilder name = new StringBuilder();
        for (int i = 1; i <= NAME_LENGTH; i++) {
            name.append(NAME_LETTERS.charAt((int) (id >>> (Long.SIZE - 6 * i)) & 63));
        }
        return name.toString();
    }
}
