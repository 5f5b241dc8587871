package dev.kermes.server.type.vectorset;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.vectorset.ProjectionMatrix;
import dev.kermes.protocol.rdb.vectorset.Quantization;
import dev.kermes.protocol.rdb.vectorset.VectorSetShape;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import org.jspecify.annotations.Nullable;

/** The words of a VADD after its key. */
final class AddRequest {
    static final int MAX_BREADTH = 1_000_000;

    /** Every snapshot has the whole matrix, although one short command makes it. */
    private static final long MAX_MATRIX_BYTES = 512 << 20;

    final Slice name;
    int breadth = 200;

    /** Null to keep those that the element has. */
    @Nullable
    Slice attributes;

    private final VectorArgument vector;
    private final int reduced;
    private Quantization quantization = Quantization.Q8;
    private int m = VectorSetShape.DEFAULT_M;

    AddRequest(Args args) {
        reduced = args.is(2, "REDUCE")
                ? (int) args.integer(3, 1, VectorSetShape.MAX_DIMENSIONS, VectorArgument.INVALID)
                : 0;
        vector = VectorArgument.parse(args, reduced == 0 ? 2 : 4);
        if (reduced > vector.components().length) {
            throw new CommandException(VectorArgument.INVALID);
        }
        if (vector.end() == args.count()) {
            throw args.wrongCount();
        }
        name = args.get(vector.end());
        for (int at = vector.end() + 1; at < args.count(); ) {
            at += option(args, at);
        }
    }

    /** That of a new set. */
    VectorSetShape shape() {
        int given = vector.components().length;
        VectorSetShape shape =
                new VectorSetShape(reduced == 0 ? given : reduced, reduced == 0 ? 0 : given, quantization, m);
        if (new ProjectionMatrix(shape).bytes() > MAX_MATRIX_BYTES) {
            throw new CommandException("ERR the projection matrix of REDUCE would be larger than 512 MB");
        }
        return shape;
    }

    /** Each VADD must repeat the options that made the set. */
    StoredVector vectorFor(VectorSetShape shape) {
        if (quantization != shape.quantization()) {
            throw new CommandException("ERR asked quantization mismatch with existing vector set");
        }
        if (m != shape.m()) {
            throw new CommandException("ERR asked M value mismatch with existing vector set");
        }
        if (shape.dimensions() != (shape.isProjected() ? reduced : vector.components().length)) {
            throw vector.mismatch(shape);
        }
        if (reduced != 0 && !shape.isProjected()) {
            throw new CommandException("ERR cannot add projection to existing set without projection");
        }
        return vector.toStored(shape, shape.isProjected());
    }

    /** Returns how many words it has. */
    private int option(Args args, int at) {
        String option = args.keyword(at);
        switch (option) {
            case "NOQUANT", "Q8", "BIN" -> quantization = Quantization.valueOf(option);
            case "CAS" -> {} // It lets Redis search on another thread.
            default -> {
                switch (at + 1 < args.count() ? option : "") {
                    case "EF" -> breadth = (int) args.integer(at + 1, 1, MAX_BREADTH, "ERR invalid EF");
                    case "M" ->
                        m = (int) args.integer(at + 1, VectorSetShape.MIN_M, VectorSetShape.MAX_M, "ERR invalid M");
                    case "SETATTR" -> attributes = args.get(at + 1);
                    default -> throw new CommandException("ERR invalid option after element");
                }
                return 2;
            }
        }
        return 1;
    }
}
