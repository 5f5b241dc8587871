package dev.kermes.protocol.rdb.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.rdb.module.ModuleInput;
import dev.kermes.protocol.rdb.module.ModuleOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A module's items as one of the chunks in which a series is passed on: numbers of eight bytes, and counted strings. */
final class Items {
    interface Parser<T> {
        @Nullable
        T read(ModuleInput in) throws IOException;
    }

    private Items() {}

    static Slice pack(Consumer<ModuleOutput> items) {
        Packer packer = new Packer();
        items.accept(packer);
        return new Slice().set(packer.bytes.array(), 0, packer.bytes.position());
    }

    /** Null unless the chunk is exactly what the parser takes. */
    static <T> @Nullable T unpack(Slice chunk, Parser<T> parser) {
        Unpacker in = new Unpacker(chunk);
        try {
            T parsed = parser.read(in);
            in.end();
            return parsed;
        } catch (IOException e) {
            return null;
        }
    }

    static Slice whole(ModuleInput in) throws IOException {
        return whole(in.string());
    }

    /** It takes memory only for the bytes that really come. */
    static Slice whole(ModuleInput.StoredString string) throws IOException {
        Packer packer = new Packer();
        string.read((offset, piece) -> packer.raw(piece));
        return new Slice().set(packer.bytes.array(), 0, packer.bytes.position());
    }

    static void write(Slice text, ModuleOutput out) {
        out.stringItem(text.length(), 0, text);
    }

    private static final class Packer implements ModuleOutput {
        ByteBuffer bytes = ByteBuffer.allocate(0);

        @Override
        public void unsignedItem(long number) {
            count(number);
        }

        @Override
        public void decimalItem(double number) {
            score(number);
        }

        @Override
        public void stringItem(long length, long offset, Slice whole) {
            string(whole);
        }

        @Override
        public void count(long count) {
            room(16 * Long.BYTES).putLong(count);
        }

        @Override
        public void score(double score) {
            count(Double.doubleToLongBits(score));
        }

        @Override
        public void string(Slice text) {
            count(text.length());
            raw(text);
        }

        @Override
        public void raw(Slice piece) {
            room(piece.length()).put(piece.array(), piece.offset(), piece.length());
        }

        private ByteBuffer room(int wanted) {
            if (bytes.remaining() < wanted) {
                long capacity = Math.min(2L * bytes.position() + wanted, Integer.MAX_VALUE);
                bytes = ByteBuffer.allocate((int) capacity).put(bytes.flip());
            }
            return bytes;
        }
    }

    private static final class Unpacker implements ModuleInput {
        private final ByteBuffer bytes;

        Unpacker(Slice chunk) {
            bytes = ByteBuffer.wrap(chunk.array(), chunk.offset(), chunk.length());
        }

        @Override
        public long unsigned() throws IOException {
            check(bytes.remaining() >= Long.BYTES, "ends early");
            return bytes.getLong();
        }

        @Override
        public double decimal() throws IOException {
            return Double.longBitsToDouble(unsigned());
        }

        @Override
        public StoredString string() throws IOException {
            long length = unsigned();
            check(length >= 0 && length <= bytes.remaining(), "ends early");
            Slice text = new Slice().set(bytes.array(), bytes.position(), (int) length);
            seek(position() + length);
            return new StoredString() {
                @Override
                public long length() {
                    return length;
                }

                @Override
                public void read(ModuleFormat.Chunks pieces) throws IOException {
                    pieces.take(0, text);
                }
            };
        }

        @Override
        public long position() {
            return bytes.position();
        }

        @Override
        public void seek(long position) {
            bytes.position((int) position);
        }

        @Override
        public void end() throws IOException {
            check(!bytes.hasRemaining(), "goes on after its end");
        }

        @Override
        public void check(boolean holds, String complaint) throws IOException {
            if (!holds) {
                throw new IOException(complaint);
            }
        }
    }
}
