package dev.kermes.protocol.files;

import dev.kermes.protocol.Slice;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a file at any offset through one buffer, which slides. The readers of AOF and RDB parse in that buffer, so
 * their views last until it next moves. The file is taken at the size it had when opened.
 */
public final class FileWindow implements Closeable {
    /** The most bytes that can be asked for side by side. */
    public static final int SPAN = 256 << 10;

    /** Kept when sliding, because checksums and transactions look a little way back. */
    private static final int HISTORY = 16 << 10;

    private static final int LONG_FILE = 16 << 20;

    /** Bytes that can be read at any position. */
    public interface Source {
        /** Puts some of them at the buffer's position, and returns how many. */
        int read(ByteBuffer into, long position) throws IOException;
    }

    private final String name;
    private final @Nullable FileChannel channel;
    private final long size;
    private final byte[] bytes;
    /** The offset in the file that {@code bytes[0]} stands for. */
    private long base;

    private int limit;
    private LongConsumer onSlide = offset -> {};
    private Source source;
    private @Nullable ReadAhead ahead;
    private long mendedOffset = -1;
    private int mendingMask;

    private FileWindow(String name, @Nullable FileChannel channel, long size, byte[] bytes) {
        this.name = name;
        this.channel = channel;
        this.size = size;
        this.bytes = bytes;
        source = channel != null ? channel::read : (into, position) -> -1;
    }

    public static FileWindow open(Path file) throws IOException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new FileSystemException(file.toString(), null, "Not a regular file");
        }
        long size = Files.size(file);
        byte[] bytes = new byte[(int) Math.min(size, HISTORY + SPAN)];
        return new FileWindow(file.toString(), DataFiles.open(file), size, bytes);
    }

    /** Bytes in memory, read in place as if they were a file. */
    public static FileWindow of(String name, Slice content) {
        FileWindow window = new FileWindow(name, null, content.length(), content.array());
        window.base = -content.offset();
        window.limit = content.offset() + content.length();
        return window;
    }

    /** Bytes that have no file to open. Whoever made the source closes it. */
    public static FileWindow over(String name, long size, Source source) {
        FileWindow window = new FileWindow(name, null, size, new byte[(int) Math.min(size, HISTORY + SPAN)]);
        window.source = source;
        return window;
    }

    public String name() {
        return name;
    }

    public long size() {
        return size;
    }

    /** Has a listener told the offset whenever the window moves, which is how far the reading has come. */
    public void onSlide(LongConsumer listener) {
        onSlide = listener;
    }

    /** Has a second thread read ahead until this is closed, if the file is long enough for that to pay. */
    public void readAhead() {
        if (channel != null && ahead == null && size >= LONG_FILE) {
            ahead = new ReadAhead(channel);
        }
    }

    /** From now on, reads one byte of a file on disk as if the bits of {@code mask} were flipped. */
    public void mend(long offset, int mask) {
        mendedOffset = offset;
        mendingMask = mask;
        limit = 0;
    }

    public byte[] array() {
        return bytes;
    }

    /** The index in {@link #array} after the last byte that is loaded. */
    public int limit() {
        return limit;
    }

    /** Loads {@code count} bytes, or as many as the file has, and returns the index of the first in {@link #array}. */
    public int load(long offset, int count) throws IOException {
        if (offset < base || Math.min(offset + count, size) > base + limit) {
            slide(offset);
        }
        return (int) (offset - base);
    }

    /** The unsigned byte at an offset, or -1 past the end. */
    public int at(long offset) throws IOException {
        return offset >= size ? -1 : bytes[load(offset, 1)] & 0xff;
    }

    /** Whether the file has this text at an offset. The window stays where it is, so a far look is cheap. */
    public boolean has(long offset, String text) throws IOException {
        if (offset < 0 || offset > size - text.length()) {
            return false;
        }
        byte[] found = new byte[text.length()];
        read(offset, found, found.length);
        return Slice.of(found).equals(Slice.of(text));
    }

    /** Points {@code view} at up to {@link #SPAN} bytes, or as many as the file has. */
    public Slice slice(long offset, int length, Slice view) throws IOException {
        return view.set(bytes, load(offset, length), (int) Math.min(length, size - offset));
    }

    /** Copies any number of bytes to the start of {@code target}, and leaves the window where it is. */
    public void read(long offset, byte[] target, int length) throws IOException {
        if (offset >= base && offset + length <= base + limit) {
            System.arraycopy(bytes, (int) (offset - base), target, 0, length);
        } else {
            readFile(offset, target, 0, length);
        }
    }

    /** Passes the bytes from {@code start} up to {@code end} to a sink. */
    public void copy(long start, long end, ByteSink sink) throws IOException {
        for (long at = start; at < end; ) {
            int index = load(at, 1);
            int count = (int) Math.min(end - at, limit - index);
            sink.accept(bytes, index, count);
            at += count;
        }
    }

    /** The size without the zeros at the end, which is what a power cut leaves of unwritten blocks. */
    public long sizeWithoutZeroTail() throws IOException {
        byte[] block = new byte[8192];
        for (long end = size; end > 0; ) {
            int count = (int) Math.min(end, block.length);
            read(end - count, block, count);
            for (; count > 0; count--, end--) {
                if (block[count - 1] != 0) {
                    return end;
                }
            }
        }
        return 0;
    }

    @Override
    public void close() throws IOException {
        if (ahead != null) {
            ahead.close();
        }
        if (channel != null) {
            channel.close();
        }
    }

    private void slide(long offset) throws IOException {
        long newBase = Math.max(0, Math.min(offset, size) - HISTORY);
        int kept = newBase >= base && newBase < base + limit ? (int) (base + limit - newBase) : 0;
        System.arraycopy(bytes, limit - kept, bytes, 0, kept);
        base = newBase;
        limit = (int) Math.min(bytes.length, size - base);
        readFile(base + kept, bytes, kept, limit - kept);
        onSlide.accept(offset);
    }

    private void readFile(long offset, byte[] target, int start, int length) throws IOException {
        for (int done = 0; done < length; ) {
            // The JDK reads through a direct buffer as large as the request, and keeps it.
            ByteBuffer step = ByteBuffer.wrap(target, start + done, Math.min(length - done, HISTORY + SPAN));
            long at = offset + done;
            int count = ahead != null ? ahead.read(step, at) : source.read(step, at);
            if (count < 0) {
                throw new IOException(name + " became shorter while it was being read");
            }
            done += count;
        }
        if (mendedOffset >= offset && mendedOffset < offset + length) {
            target[start + (int) (mendedOffset - offset)] ^= (byte) mendingMask;
        }
    }
}
