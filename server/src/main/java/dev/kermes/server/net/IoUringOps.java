package dev.kermes.server.net;

import io.netty.channel.unix.Errors;
import io.netty.channel.uring.IoUringIoOps;

/** The submissions to io_uring that Kermes makes itself, with the numbers of {@code linux/io_uring.h}. */
final class IoUringOps {
    static final byte POLL = 6;
    static final byte CANCEL = 14;
    static final byte SEND = 26;
    static final byte RECEIVE = 27;
    private static final byte PROVIDE_BUFFERS = 31;

    // Flags of a completion. The number of its buffer lies above them.
    static final int HAS_BUFFER = 1;
    static final int MORE_FOLLOW = 2;
    static final int BUFFER_SHIFT = 16;

    // Results.
    static final int NO_BUFFERS = -105;
    static final int CANCELLED = -125;

    private static final byte NONE = 0;
    private static final byte SELECT_BUFFER = 1 << 5;
    private static final short MULTISHOT = 2;
    private static final int NO_SIGNAL = 0x4000;
    private static final int HANG_UP = 0x2000;
    private static final short BUFFER_GROUP = 1;

    private IoUringOps() {}

    static boolean tellsOfLostPeer(int result) {
        return result == Errors.ERRNO_EPIPE_NEGATIVE || result == Errors.ERRNO_ECONNRESET_NEGATIVE;
    }

    /** If it {@code repeats}, it completes for each piece that arrives, until a completion lacks {@link #MORE_FOLLOW}. */
    static IoUringIoOps receive(int descriptor, boolean repeats) {
        short manner = repeats ? MULTISHOT : NONE;
        return new IoUringIoOps(RECEIVE, SELECT_BUFFER, manner, descriptor, 0, 0, 0, 0, 0L, BUFFER_GROUP, NONE, 0, 0);
    }

    /** Completes once the peer has stopped sending, or has gone. */
    static IoUringIoOps awaitHangUp(int descriptor) {
        return new IoUringIoOps(POLL, NONE, NONE, descriptor, 0, 0, 0, HANG_UP, 0L, NONE, NONE, 0, 0);
    }

    static IoUringIoOps send(int descriptor, long address, int length) {
        return new IoUringIoOps(SEND, NONE, NONE, descriptor, 0, address, length, NO_SIGNAL, 0L, NONE, NONE, 0, 0);
    }

    static IoUringIoOps cancel(long submission) {
        return new IoUringIoOps(CANCEL, NONE, NONE, -1, 0, submission, 0, 0, 0L, NONE, NONE, 0, 0);
    }

    /** Lends the kernel {@code count} buffers that lie side by side, and are numbered from {@code first}. */
    static IoUringIoOps provide(long address, int bytesEach, int first, int count, long userData) {
        return new IoUringIoOps(
                PROVIDE_BUFFERS, NONE, NONE, count, first, address, bytesEach, 0, userData, BUFFER_GROUP, NONE, 0, 0);
    }
}
