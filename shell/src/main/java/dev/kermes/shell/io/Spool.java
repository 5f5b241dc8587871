package dev.kermes.shell.io;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Bytes that are written now and read later. Few stay in memory, and more go to a private file that has no name. */
public final class Spool extends OutputStream {
    private static final int MEMORY_BYTES = 1 << 20;

    private final ByteArrayOutputStream memory = new ByteArrayOutputStream();
    private @Nullable RandomAccessFile file;
    private boolean isNameless;
    private long size;

    public static Path temporaryFolder() {
        String named = System.getenv().getOrDefault("TMPDIR", "");
        return Path.of(named.isEmpty() ? System.getProperty("java.io.tmpdir") : named);
    }

    /** Takes its name from a temporary file that is open. Windows cannot, so there it goes when the program ends. */
    public static boolean unlink(Path path) {
        boolean isGone = path.toFile().delete();
        if (!isGone) {
            path.toFile().deleteOnExit();
        }
        return isGone;
    }

    public long size() {
        return size;
    }

    @Override
    public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (file == null && size + length > MEMORY_BYTES) {
            Path path = Files.createTempFile(temporaryFolder(), "kermes-", "");
            file = new RandomAccessFile(path.toFile(), "rw");
            isNameless = unlink(path);
            file.write(memory.toByteArray());
        }
        if (file == null) {
            memory.write(bytes, offset, length);
        } else {
            file.write(bytes, offset, length);
        }
        size += length;
    }

    /** From the start. Nothing may be written from now on. */
    public InputStream read() throws IOException {
        return file == null
                ? new ByteArrayInputStream(memory.toByteArray())
                : new BufferedInputStream(
                        Channels.newInputStream(file.getChannel().position(0)), 64 << 10);
    }

    /** The first 2 GiB at most, outside the heap. */
    public ByteBuffer map() throws IOException {
        return file == null
                ? ByteBuffer.wrap(memory.toByteArray())
                : file.getChannel().map(FileChannel.MapMode.READ_ONLY, 0, Math.min(size, Integer.MAX_VALUE - 8));
    }

    @Override
    public void close() throws IOException {
        if (file != null && file.getChannel().isOpen()) {
            if (isNameless) {
                file.setLength(0); // A mapping would keep the disk space until it is collected. Windows would refuse.
            }
            file.close();
        }
    }
}
