package dev.kermes.server.net;

import io.netty.buffer.ByteBuf;

/** The socket under a {@link Connection}. It reports to that connection, and never runs a command. */
interface ClientSocket {
    /** With more than this unsent, it is not writable. */
    int HIGH_WATER_BYTES = 128 << 10;

    void start(Connection connection);

    void setReading(boolean reading);

    /** When this turns true again, the connection is woken. */
    boolean isWritable();

    /** An empty buffer for so many bytes, which the caller passes to {@link #write}. */
    ByteBuf buffer(int size);

    void write(ByteBuf buffer);

    void flush();

    /** What has been written, and the kernel has not taken yet. */
    long unsentBytes();

    /** Closes once all that was written has gone. */
    void finish();

    /** Closing can take a few turns. */
    void close();

    boolean isClosed();
}
