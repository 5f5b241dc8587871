package dev.kermes.protocol.rdb.vectorset;

import org.jspecify.annotations.Nullable;

/** How the components of a vector are stored. */
public enum Quantization {
    /** Little-endian floats. */
    NOQUANT(0, "f32"),
    /** Signed bytes, in which 127 stands for the vector's range. */
    Q8(1, "int8"),
    /** One bit for each, set if it is positive, in little-endian words. */
    BIN(2, "bin");

    private final int code;
    private final String label;

    Quantization(int code, String label) {
        this.code = code;
        this.label = label;
    }

    public static @Nullable Quantization ofCode(int code) {
        for (Quantization each : values()) {
            if (each.code == code) {
                return each;
            }
        }
        return null;
    }

    /** Its number in a file. */
    public int code() {
        return code;
    }

    /** What VINFO and VEMB call it. */
    public String label() {
        return label;
    }

    public int bytes(int dimensions) {
        return switch (this) {
            case NOQUANT -> dimensions * Float.BYTES;
            case Q8 -> dimensions;
            case BIN -> (dimensions + Long.SIZE - 1) / Long.SIZE * Long.BYTES;
        };
    }
}
