package dev.kermes.protocol.files;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A channel whose failures name its file. The JDK's own give only the system's reason. */
final class NamedChannel extends FileChannel {
    private interface Call<T> {
        T run() throws IOException;
    }

    private final Path file;
    private final FileChannel channel;

    NamedChannel(Path file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        return named(() -> channel.read(into));
    }

    @Override
    public long read(ByteBuffer[] into, int offset, int length) throws IOException {
        return named(() -> channel.read(into, offset, length));
    }

    @Override
    public int read(ByteBuffer into, long position) throws IOException {
        return named(() -> channel.read(into, position));
    }

    /** The AOF's writes come this way, so it allocates nothing. */
    @Override
    public int write(ByteBuffer bytes) throws IOException {
        try {
            return channel.write(bytes);
        } catch (IOException e) {
            throw SystemErrors.naming(file, e);
        }
    }

    @Override
    public long write(ByteBuffer[] bytes, int offset, int length) throws IOException {
        return named(() -> channel.write(bytes, offset, length));
    }

    @Override
    public int write(ByteBuffer bytes, long position) throws IOException {
        return named(() -> channel.write(bytes, position));
    }

    @Override
    public long position() throws IOException {
        return named(channel::position);
    }

    @Override
    public FileChannel position(long position) throws IOException {
        named(() -> channel.position(position));
        return this;
    }

    @Override
    public long size() throws IOException {
        return named(channel::size);
    }

    @Override
    public FileChannel truncate(long size) throws IOException {
        named(() -> channel.truncate(size));
        return this;
    }

    @Override
    public void force(boolean metadata) throws IOException {
        try {
            channel.force(metadata);
        } catch (IOException e) {
            throw SystemErrors.naming(file, e);
        }
    }

    @Override
    public long transferTo(long position, long count, WritableByteChannel target) throws IOException {
        return named(() -> channel.transferTo(position, count, target));
    }

    @Override
    public long transferFrom(ReadableByteChannel source, long position, long count) throws IOException {
        return named(() -> channel.transferFrom(source, position, count));
    }

    @Override
    public MappedByteBuffer map(MapMode mode, long position, long size) throws IOException {
        return named(() -> channel.map(mode, position, size));
    }

    @Override
    public FileLock lock(long position, long size, boolean shared) throws IOException {
        return named(() -> channel.lock(position, size, shared));
    }

    @Override
    public @Nullable FileLock tryLock(long position, long size, boolean shared) throws IOException {
        try {
            return channel.tryLock(position, size, shared);
        } catch (IOException e) {
            throw SystemErrors.naming(file, e);
        }
    }

    @Override
    protected void implCloseChannel() throws IOException {
        try {
            channel.close();
        } catch (IOException e) {
            throw SystemErrors.naming(file, e);
        }
    }

    private <T> T named(Call<T> call) throws IOException {
        try {
            return call.run();
        } catch (IOException e) {
            throw SystemErrors.naming(file, e);
        }
    }
}
