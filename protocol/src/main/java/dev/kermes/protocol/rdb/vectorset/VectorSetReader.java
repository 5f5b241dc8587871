package dev.kermes.protocol.rdb.vectorset;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.rdb.module.ModuleInput;
import dev.kermes.protocol.rdb.module.ModuleInput.StoredString;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads a vector set, which {@link VectorSetWriter} describes. A first pass checks the graph and gathers the ids of its
 * nodes, which is all that stays on the heap. The second passes on the elements, numbered in the order of those ids.
 */
public final class VectorSetReader implements ModuleFormat.Contents {
    public static final ModuleFormat FORMAT = new ModuleFormat(
            "vectorset", "a vector set", null, "VINFO", VectorSetReader::read, VectorSetAssembler::new);

    private static final String IMPOSSIBLE = "has impossible sizes";
    private static final int MAX_STRING_BYTES = 1 << 29;
    private static final int NODE_VERSION_SHIFT = 24;

    /** An element as the file has it. The floats are its range and its norm. */
    private record Node(
            StoredString name,
            @Nullable StoredString attributes,
            StoredString vector,
            long id,
            List<long[]> links,
            long floats) {}

    private final ModuleInput in;
    private final VectorSetHeader header;
    private final long start;
    private long[] ids = {};

    private VectorSetReader(ModuleInput in, VectorSetHeader header) {
        this.in = in;
        this.header = header;
        start = in.position();
    }

    private static @Nullable VectorSetReader read(ModuleInput in, int version) throws IOException {
        if (version != VectorSetWriter.VERSION) {
            return null;
        }
        long dimensions = in.unsigned();
        long size = in.unsigned();
        int settings = (int) in.unsigned();
        long flags = in.unsigned();
        int quantization = settings & 0xff;
        if (Quantization.ofCode(quantization) == null
                || (flags & ~(VectorSetWriter.PROJECTED | VectorSetWriter.HAS_ATTRIBUTES)) != 0) {
            return null;
        }
        int m = settings >>> Byte.SIZE & 0xffff; // The oldest files have none.
        boolean projected = (flags & VectorSetWriter.PROJECTED) != 0;
        VectorSetHeader header = VectorSetHeader.of(
                dimensions,
                projected ? in.unsigned() : 0,
                quantization,
                m == 0 ? VectorSetShape.DEFAULT_M : m,
                size,
                (flags & VectorSetWriter.HAS_ATTRIBUTES) != 0);
        in.check(header != null && header.shape().isProjected() == projected, IMPOSSIBLE);
        if (header == null || (projected && !hasKnownMatrix(in, new ProjectionMatrix(header.shape())))) {
            return null;
        }
        VectorSetReader reader = new VectorSetReader(in, header);
        return reader.checkElements() ? reader : null;
    }

    private static boolean hasKnownMatrix(ModuleInput in, ProjectionMatrix known) throws IOException {
        StoredString matrix = in.string();
        in.check(matrix.length() == known.bytes(), IMPOSSIBLE);
        boolean[] same = {true};
        matrix.read((offset, piece) -> same[0] &= piece.equals(known.read(offset, piece.length())));
        return same[0];
    }

    @Override
    public long elements() {
        return header.size();
    }

    @Override
    public void passTo(ModuleFormat.Chunks chunks) throws IOException {
        chunks.take(VectorSetHeader.HEADER_CURSOR, header.chunk());
        for (int left = new ProjectionMatrix(header.shape()).pieces(); left > 0; left--) {
            chunks.take(VectorSetHeader.MATRIX_CURSOR, ProjectionMatrix.chunk());
        }
        in.seek(start);
        for (int i = 0; i < header.size(); i++) {
            chunks.take(
                    VectorSetHeader.ELEMENT_CURSOR,
                    element(Objects.requireNonNull(node())).chunk());
        }
        in.end();
    }

    /** Returns false if a node is of an unknown version. */
    private boolean checkElements() throws IOException {
        LinkCheck links = new LinkCheck();
        for (int i = 0; i < header.size(); i++) {
            Node node = node();
            if (node == null) {
                return false;
            }
            if (i == ids.length) {
                ids = Arrays.copyOf(ids, (int) Math.min(2L * i + 16, header.size()));
            }
            ids[i] = node.id;
            for (int layer = 0; layer < node.links.size(); layer++) {
                links.add(node.id, layer, node.links.get(layer));
            }
        }
        in.end();
        Arrays.sort(ids);
        for (int i = 1; i < ids.length; i++) {
            in.check(ids[i] != ids[i - 1], "has two nodes of one id");
        }
        in.check(links.isSound(), "has a link that is repeated, or that has none in return");
        return true;
    }

    /** Returns null if its version is unknown. */
    private @Nullable Node node() throws IOException {
        StoredString name = text();
        StoredString attributes = header.hasAttributes() ? text() : null;
        StoredString vector = in.string();
        in.check(vector.length() == header.shape().vectorBytes(), "has a vector of the wrong length");
        long numbersLeft = in.unsigned() - 3;
        long id = in.unsigned();
        long levelAndVersion = in.unsigned();
        long version = levelAndVersion >>> NODE_VERSION_SHIFT & 0xff;
        if (version > 1) {
            return null;
        }
        long level = levelAndVersion & 0xff;
        in.check(level <= VectorSetShape.MAX_LEVEL, IMPOSSIBLE);
        List<long[]> links = new ArrayList<>();
        while (links.size() <= level) {
            long[] layer = layer();
            links.add(layer);
            if (version == 1) {
                in.unsigned(); // The longest link.
            }
            numbersLeft -= 2 + layer.length + version;
        }
        in.check(numbersLeft == 0, IMPOSSIBLE);
        return new Node(name, attributes, vector, id, links, in.unsigned());
    }

    private long[] layer() throws IOException {
        long count = in.unsigned();
        long capacity = in.unsigned();
        in.check(count >= 0 && count <= capacity && capacity <= LinkCheck.MAX_LINKS, IMPOSSIBLE);
        long[] links = new long[(int) count];
        for (int i = 0; i < links.length; i++) {
            links[i] = in.unsigned();
        }
        return links;
    }

    private StoredString text() throws IOException {
        StoredString text = in.string();
        in.check(text.length() <= MAX_STRING_BYTES, "has a name or attributes of more than 512 MB");
        return text;
    }

    private VectorElement element(Node node) throws IOException {
        List<int[]> links = new ArrayList<>(node.links.size());
        for (long[] layer : node.links) {
            int[] numbers = new int[layer.length];
            Arrays.setAll(numbers, i -> numberOf(layer[i]));
            links.add(numbers);
        }
        return new VectorElement(
                numberOf(node.id),
                whole(node.name),
                node.attributes == null ? new Slice() : whole(node.attributes),
                whole(node.vector),
                Float.intBitsToFloat((int) node.floats),
                Float.intBitsToFloat((int) (node.floats >>> Integer.SIZE)),
                links);
    }

    /** Ids have no gaps unless elements were removed. */
    private int numberOf(long id) {
        return ids[ids.length - 1] - ids[0] == ids.length - 1 ? (int) (id - ids[0]) : Arrays.binarySearch(ids, id);
    }

    private static Slice whole(StoredString string) throws IOException {
        byte[] bytes = new byte[(int) string.length()];
        string.read((offset, piece) ->
                System.arraycopy(piece.array(), piece.offset(), bytes, (int) offset, piece.length()));
        return Slice.of(bytes);
    }
}
