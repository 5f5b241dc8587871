package dev.kermes.protocol.rdb.vectorset;

import dev.kermes.protocol.Slice;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An element of a vector set, with its node of the graph.
 *
 * @param number from 0 to below the set's size, in no particular order
 * @param attributes empty if it has none
 * @param vector of length 1, and quantized
 * @param norm the length that the vector had
 * @param range what the largest byte of Q8 stands for
 * @param links the numbers of its neighbours on each layer, from the lowest
 */
public record VectorElement(
        int number, Slice name, Slice attributes, Slice vector, float norm, float range, List<int[]> links) {
    /** Returns null unless the chunk has the form of an element. Its slices are parts of the chunk. */
    public static @Nullable VectorElement parse(Slice chunk) {
        ByteBuffer in = ByteBuffer.wrap(chunk.array(), chunk.offset(), chunk.length());
        try {
            VectorElement element = new VectorElement(
                    in.getInt(), string(in), string(in), string(in), in.getFloat(), in.getFloat(), new ArrayList<>());
            while (in.hasRemaining() && element.links.size() <= VectorSetShape.MAX_LEVEL) {
                int[] layer = new int[count(in, Integer.BYTES)];
                for (int i = 0; i < layer.length; i++) {
                    layer[i] = in.getInt();
                }
                element.links.add(layer);
            }
            return in.hasRemaining() || element.links.isEmpty() ? null : element;
        } catch (BufferUnderflowException e) {
            return null;
        }
    }

    public Slice chunk() {
        long bytes = 6L * Integer.BYTES + name.length() + attributes.length() + vector.length();
        for (int[] layer : links) {
            bytes += Integer.BYTES * (1L + layer.length);
        }
        ByteBuffer out = ByteBuffer.allocate(Math.toIntExact(bytes)).putInt(number);
        for (Slice string : List.of(name, attributes, vector)) {
            out.putInt(string.length()).put(string.array(), string.offset(), string.length());
        }
        out.putFloat(norm).putFloat(range);
        for (int[] layer : links) {
            out.putInt(layer.length);
            for (int link : layer) {
                out.putInt(link);
            }
        }
        return Slice.of(out.array());
    }

    /** All that a client gave for it but the name, for comparing sets whose graphs may differ. */
    public Slice content() {
        return new VectorElement(0, new Slice(), attributes, vector, norm, range, List.of()).chunk();
    }

    private static Slice string(ByteBuffer in) {
        int length = count(in, 1);
        Slice string = new Slice().set(in.array(), in.arrayOffset() + in.position(), length);
        in.position(in.position() + length);
        return string;
    }

    private static int count(ByteBuffer in, int bytesOfEach) {
        int count = in.getInt();
        if (count < 0 || count > in.remaining() / bytesOfEach) {
            throw new BufferUnderflowException();
        }
        return count;
    }
}
