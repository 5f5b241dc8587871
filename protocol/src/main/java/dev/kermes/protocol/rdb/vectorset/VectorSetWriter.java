package dev.kermes.protocol.rdb.vectorset;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.module.ModuleOutput;
import java.util.List;

/** Writes one vector set as Redis's module data, after a key of the encoding MODULE. */
/*
 * After the module's id come the dimensions, the size, the quantization with M above it, and flags. A projection adds its
 * input dimensions and its matrix. Each element is its name, its attributes if any element has some, its vector, and a
 * count of the numbers that follow: its id, its level with a version above it, for each layer the count of links, the
 * room for them and their ids, and last the range and the norm in one word.
 *
 * Version 1 of a node ends each layer with its longest link. Kermes keeps no such thing, so it writes version 0, for
 * which Redis works that out.
 */
public final class VectorSetWriter {
    static final int VERSION = 0;
    static final int PROJECTED = 1;
    static final int HAS_ATTRIBUTES = 2;

    private final ModuleOutput out;
    private final VectorSetHeader header;
    private final ProjectionMatrix matrix;
    private int pieces;
    private int elements;

    /** Writes the start. */
    public VectorSetWriter(ModuleOutput out, VectorSetHeader header) {
        this.out = out;
        this.header = header;
        VectorSetShape shape = header.shape();
        matrix = new ProjectionMatrix(shape);
        out.beginModuleValue(VectorSetReader.FORMAT, VERSION);
        out.unsignedItem(shape.dimensions());
        out.unsignedItem(header.size());
        out.unsignedItem(shape.quantization().code() | shape.m() << Byte.SIZE);
        out.unsignedItem((shape.isProjected() ? PROJECTED : 0) | (header.hasAttributes() ? HAS_ATTRIBUTES : 0));
        if (shape.isProjected()) {
            out.unsignedItem(shape.inputDimensions());
        }
    }

    public void matrixPiece() {
        out.stringItem(matrix.bytes(), matrix.offsetOf(pieces), matrix.piece(pieces));
        pieces++;
    }

    public void element(VectorElement element) {
        string(element.name());
        if (header.hasAttributes()) {
            string(element.attributes());
        }
        string(element.vector());
        List<int[]> links = element.links();
        long numbers = 3;
        for (int[] layer : links) {
            numbers += 2 + layer.length;
        }
        out.unsignedItem(numbers);
        out.unsignedItem(idOf(element.number()));
        out.unsignedItem(links.size() - 1);
        for (int layer = 0; layer < links.size(); layer++) {
            int[] neighbours = links.get(layer);
            out.unsignedItem(neighbours.length);
            out.unsignedItem(Math.max(neighbours.length, header.shape().linkCapacity(layer)));
            for (int neighbour : neighbours) {
                out.unsignedItem(idOf(neighbour));
            }
        }
        out.unsignedItem(bits(element.range()) << Integer.SIZE | bits(element.norm()));
        if (++elements == header.size()) {
            out.endModuleValue();
        }
    }

    VectorSetHeader header() {
        return header;
    }

    boolean lacksMatrixPieces() {
        return pieces < matrix.pieces();
    }

    boolean isWhole() {
        return elements == header.size();
    }

    private void string(Slice text) {
        out.stringItem(text.length(), 0, text);
    }

    /** To Redis, 0 is no id. */
    private static long idOf(int number) {
        return number + 1L;
    }

    private static long bits(float number) {
        return Integer.toUnsignedLong(Float.floatToRawIntBits(number));
    }
}
