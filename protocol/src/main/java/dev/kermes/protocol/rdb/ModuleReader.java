package dev.kermes.protocol.rdb;

import dev.kermes.protocol.rdb.RdbFault.Kind;
import dev.kermes.protocol.rdb.module.ModuleData;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.rdb.module.ModuleInput;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads what a module stored: through its format if that is known, and otherwise only to find its end. */
final class ModuleReader implements ModuleInput {
    private final RdbInput in;
    private final LongString strings;
    private final long start;
    private final long id;
    private final @Nullable ModuleFormat format;

    /** Reads the module's id. */
    ModuleReader(RdbInput in) throws IOException {
        this.in = in;
        strings = new LongString(in);
        start = in.position();
        id = in.number();
        if (in.position() - start != 1 + Long.BYTES) {
            throw in.fault(Kind.DAMAGED, start, "expected the id of a module");
        }
        format = ModuleFormats.named(ModuleData.name(id));
    }

    @Nullable
    ModuleFormat format() {
        return format;
    }

    /** Null if the type or its layout is unknown. */
    ModuleFormat.@Nullable Contents read() throws IOException {
        return format == null ? null : format.reader().read(this, ModuleData.version(id));
    }

    String name() {
        return ModuleData.name(id);
    }

    /** Refuses the data by name, unless it is tagged and the visitor does without understanding it. */
    void passOver(boolean tagged, RdbVisitor visitor) throws IOException {
        String name = name() + (format == null ? "" : " in an unknown or very old layout");
        if (!tagged || !visitor.passesOverModule(name)) {
            throw unsupported(in, start, name);
        }
        in.seek(start + 1 + Long.BYTES);
        skipItems(in, name);
    }

    /** Reads data that belongs to no key. */
    void readAux(RdbVisitor visitor) throws IOException {
        long when = in.unsignedByte() == ModuleData.UNSIGNED ? in.number() : 0;
        if (when != ModuleData.BEFORE_KEYS && when != ModuleData.AFTER_KEYS) {
            throw in.damage("data of the module type " + name() + " does not say when it is loaded");
        }
        if (!visitor.passesOverModule(name())) {
            throw unsupported(in, start, name());
        }
        skipItems(in, name());
        visitor.onModuleAux(name(), when == ModuleData.AFTER_KEYS);
        if (visitor.keepsModuleData()) {
            showBytes(visitor);
        }
    }

    /** Shows what has been passed over. */
    void showBytes(RdbVisitor visitor) throws IOException {
        in.piecesSince(start, visitor::onModuleBytes);
    }

    static RdbFault unsupported(RdbInput in, long offset, String name) {
        return in.fault(Kind.UNSUPPORTED, offset, "data of the module type " + name + ", which Kermes cannot load");
    }

    /** Checks tagged items up to their end mark. */
    static void skipItems(RdbInput in, String name) throws IOException {
        LongString strings = new LongString(in);
        for (int tag = in.unsignedByte(); tag != ModuleData.END; tag = in.unsignedByte()) {
            switch (tag) {
                case ModuleData.SIGNED, ModuleData.UNSIGNED -> in.number();
                case ModuleData.FLOAT -> in.littleEndian(Float.BYTES);
                case ModuleData.DOUBLE -> in.littleEndian(Double.BYTES);
                case ModuleData.STRING -> strings.skip();
                default -> throw in.damage("data of the module type " + name + " has an item of no known kind");
            }
        }
    }

    @Override
    public long unsigned() throws IOException {
        expect(ModuleData.UNSIGNED);
        return in.number();
    }

    @Override
    public double decimal() throws IOException {
        expect(ModuleData.DOUBLE);
        return Double.longBitsToDouble(in.littleEndian(Double.BYTES));
    }

    @Override
    public StoredString string() throws IOException {
        expect(ModuleData.STRING);
        long position = in.position();
        long length = strings.skip();
        return new StoredString() {
            @Override
            public long length() {
                return length;
            }

            @Override
            public void read(ModuleFormat.Chunks pieces) throws IOException {
                long resume = in.position();
                long[] offset = {0};
                in.seek(position);
                strings.read(piece -> {
                    pieces.take(offset[0], piece);
                    offset[0] += piece.length();
                });
                in.seek(resume);
            }
        };
    }

    @Override
    public long position() {
        return in.position();
    }

    @Override
    public void seek(long position) throws IOException {
        in.seek(position);
    }

    @Override
    public void end() throws IOException {
        expect(ModuleData.END);
    }

    @Override
    public void check(boolean holds, String complaint) throws RdbFault {
        if (!holds) {
            throw in.damage(sentence(complaint));
        }
    }

    private void expect(int tag) throws IOException {
        if (in.unsignedByte() != tag) {
            throw in.fault(Kind.DAMAGED, in.position() - 1, sentence("has an item of the wrong kind"));
        }
    }

    private String sentence(String complaint) {
        return Objects.requireNonNull(format).description() + " " + complaint;
    }
}
