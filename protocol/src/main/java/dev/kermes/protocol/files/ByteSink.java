package dev.kermes.protocol.files;

import java.io.IOException;

/** Takes bytes piece by piece. It must not keep the array. */
public interface ByteSink {
    void accept(byte[] bytes, int offset, int length) throws IOException;
}
