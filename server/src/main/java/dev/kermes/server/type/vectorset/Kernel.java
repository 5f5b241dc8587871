package dev.kermes.server.type.vectorset;

import dev.kermes.protocol.rdb.vectorset.Quantization;
import java.nio.MappedByteBuffer;

/** Compares one vector, which it has laid out to suit itself, with many that are stored. */
interface Kernel {
    /** Stored vectors are padded with zeros to a multiple of so many bytes. */
    int ALIGNMENT = 16;

    /** Makes kernels for vectors of so many bytes, padding included. */
    interface Factory {
        Kernel create(Quantization quantization, int bytes);
    }

    /** Takes the one vector, and may keep using the array until the next call. */
    void prepare(byte[] vector);

    /** The dot product with the vector at an index, or for bits the number of those that differ. */
    float compare(MappedByteBuffer buffer, int at);
}
