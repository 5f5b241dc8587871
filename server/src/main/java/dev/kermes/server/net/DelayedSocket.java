package dev.kermes.server.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** For tests: takes the place of a client's socket, and passes each write on to it late. */
final class DelayedSocket implements ClientSocket {
    private record Held(ByteBuf bytes, long writtenNs, boolean isDelayed) {}

    /** So that a timer does not keep a closed socket for as long as a black hole lasts. */
    private static final long LONGEST_WAIT_NS = TimeUnit.SECONDS.toNanos(1);

    /** What can be on its way. A longer reply is delayed once for each so many bytes. */
    private static final long WINDOW_BYTES = 32 << 20;

    private final ClientSocket real;
    private final ScheduledExecutorService loop;
    private final LongSupplier delayNs;
    private final BooleanSupplier isAffected;
    private final Runnable onWritable;
    private final ArrayDeque<Held> held = new ArrayDeque<>();
    private @Nullable Future<?> timer;
    private long heldBytes;
    private boolean finishing;

    DelayedSocket(
            ClientSocket real,
            ScheduledExecutorService loop,
            LongSupplier delayNs,
            BooleanSupplier isAffected,
            Runnable onWritable) {
        this.real = real;
        this.loop = loop;
        this.delayNs = delayNs;
        this.isAffected = isAffected;
        this.onWritable = onWritable;
    }

    @Override
    public void start(SocketListener listener) {
        real.start(listener);
    }

    @Override
    public int ioThread() {
        return real.ioThread();
    }

    @Override
    public void setReading(boolean reading) {
        real.setReading(reading);
    }

    @Override
    public boolean isWritable() {
        return heldBytes <= WINDOW_BYTES && real.isWritable();
    }

    @Override
    public ByteBuf buffer(int size) {
        return Unpooled.buffer(size);
    }

    @Override
    public void write(ByteBuf buffer) {
        held.add(new Held(buffer, System.nanoTime(), isAffected.getAsBoolean()));
        heldBytes += buffer.readableBytes();
    }

    /** Passes on what is due by the delay as it is now. */
    @Override
    public void flush() {
        if (timer != null) {
            timer.cancel(false);
        }
        if (real.isClosed()) {
            return;
        }
        while (!held.isEmpty() && nsLeft(held.element()) <= 0) {
            ByteBuf bytes = held.remove().bytes();
            heldBytes -= bytes.readableBytes();
            real.write(real.buffer(bytes.readableBytes()).writeBytes(bytes));
        }
        real.flush();
        if (!held.isEmpty()) {
            timer = loop.schedule(
                    this::release, Math.min(nsLeft(held.element()), LONGEST_WAIT_NS), TimeUnit.NANOSECONDS);
        } else if (finishing) {
            finishing = false;
            real.finish();
        }
    }

    /** As {@link #flush}, from outside the client's own turn. */
    void release() {
        flush();
        onWritable.run();
    }

    @Override
    public long unsentBytes() {
        return heldBytes + real.unsentBytes();
    }

    @Override
    public boolean hasHungUp() {
        return real.hasHungUp();
    }

    @Override
    public void finish() {
        finishing = true;
        flush();
    }

    @Override
    public void close() {
        held.clear();
        heldBytes = 0;
        finishing = false;
        real.close();
    }

    @Override
    public boolean isClosed() {
        return real.isClosed();
    }

    private long nsLeft(Held write) {
        return write.isDelayed() ? delayNs.getAsLong() - (System.nanoTime() - write.writtenNs()) : 0;
    }
}
