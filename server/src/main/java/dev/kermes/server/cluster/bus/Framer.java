package dev.kermes.server.cluster.bus;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a link's bytes into messages. A frame is checked in steps, each as soon as its bytes are there. The buffer grows
 * with what has come, never with what a header claims, and a frame that nobody wants is not kept at all.
 */
final class Framer {
    private static final int USUAL_SIZE = 4096;
    private static final int MAX_EXTENSION_BYTES = 1 << 20;

    private final Settings settings;
    private final Filter filter;
    private byte[] buffer = new byte[Layout.CURRENT_EPOCH];
    private int filled;
    private int wanted = Layout.VERSION;
    private long toSkip;

    /** Is asked once for each frame of a known type. The sender's id is not yet checked. */
    interface Filter {
        boolean wants(MessageType type, String sender);
    }

    Framer(Settings settings, Filter filter) {
        this.settings = settings;
        this.filter = filter;
    }

    /** Null once the input is used up. A message lasts until the next call. */
    @Nullable
    Message next(ByteBuffer input) throws Malformed {
        while (input.hasRemaining()) {
            if (toSkip > 0) {
                int count = (int) Math.min(toSkip, input.remaining());
                input.position(input.position() + count);
                toSkip -= count;
            } else if (fill(input)) {
                Message message = advance();
                if (message != null) {
                    return message;
                }
            }
        }
        return null;
    }

    int bufferSize() {
        return buffer.length;
    }

    private boolean fill(ByteBuffer input) throws Malformed {
        int count = Math.min(wanted - filled, input.remaining());
        if (filled + count > buffer.length) {
            try {
                buffer = Arrays.copyOf(buffer, (int) Math.min(Math.max(wanted, USUAL_SIZE), 2L * (filled + count)));
            } catch (OutOfMemoryError e) {
                throw new Malformed("the heap has no room for it");
            }
        }
        input.get(buffer, filled, count);
        filled += count;
        return filled == wanted;
    }

    private @Nullable Message advance() throws Malformed {
        ByteBuffer frame = ByteBuffer.wrap(buffer);
        long length = Integer.toUnsignedLong(frame.getInt(Layout.LENGTH));
        if (filled == Layout.VERSION) {
            Malformed.unless(frame.getInt(0) == Layout.MAGIC, "it has no signature");
            Malformed.unless(length >= Layout.HEADER_SIZE, "it is shorter than a header");
            Malformed.unless(length <= maxLength(), "it is too large");
            wanted = Layout.CURRENT_EPOCH;
            return null;
        }
        MessageType type = MessageType.of(frame.getChar(Layout.TYPE));
        long bodySize = length - Layout.HEADER_SIZE;
        if (filled == Layout.CURRENT_EPOCH) {
            Malformed.unless(frame.getChar(Layout.VERSION) == Layout.PROTOCOL, "its version is unknown");
            Malformed.unless(type == null || fits(type, bodySize, frame), "its length does not fit its type");
            wanted = Layout.SLOTS;
        } else if (type == null || (filled == Layout.SLOTS && !filter.wants(type, sender()))) {
            toSkip = length - filled;
            restart();
        } else if (filled == Layout.SLOTS) {
            wanted = type.isPublication() ? Layout.HEADER_SIZE + Layout.PUBLICATION_DATA : (int) length;
        } else {
            Malformed.unless(!type.isPublication() || partsAddUp(frame, bodySize), "its parts do not add up");
            wanted = (int) length;
            if (filled == length) {
                Decoder decoder = new Decoder(buffer, filled, settings.usesTls());
                restart();
                return decoder.decode(type);
            }
        }
        return null;
    }

    private long maxLength() {
        long gossip = View.MAX_NODES * Layout.RUMOUR_SIZE + MAX_EXTENSION_BYTES;
        long body = Math.max(gossip, (long) Layout.PUBLICATION_DATA + settings.maxPublishBytes());
        return Math.min(Layout.HEADER_SIZE + body, Integer.MAX_VALUE);
    }

    private boolean fits(MessageType type, long bodySize, ByteBuffer frame) {
        return switch (type) {
            case PING, PONG, MEET -> {
                int rumours = frame.getChar(Layout.RUMOUR_COUNT);
                long rest = bodySize - (long) rumours * Layout.RUMOUR_SIZE;
                yield rumours <= View.MAX_NODES && rest >= 0 && rest <= MAX_EXTENSION_BYTES;
            }
            case FAIL -> bodySize == Names.ID_LENGTH;
            case UPDATE -> bodySize == Layout.UPDATE_SIZE;
            case VOTE_REQUEST, VOTE, PAUSE_REQUEST -> bodySize == 0;
            case PUBLISH, PUBLISH_SHARD ->
                bodySize >= Layout.PUBLICATION_DATA && bodySize - Layout.PUBLICATION_DATA <= settings.maxPublishBytes();
            case MODULE -> true;
        };
    }

    private static boolean partsAddUp(ByteBuffer frame, long bodySize) {
        long channel = Integer.toUnsignedLong(frame.getInt(Layout.HEADER_SIZE));
        long message = Integer.toUnsignedLong(frame.getInt(Layout.HEADER_SIZE + Integer.BYTES));
        return Layout.PUBLICATION_DATA + channel + message == bodySize;
    }

    private String sender() {
        return new String(buffer, Layout.SENDER, Names.ID_LENGTH, ISO_8859_1);
    }

    private void restart() {
        filled = 0;
        wanted = Layout.VERSION;
        if (buffer.length > 2 * USUAL_SIZE) {
            buffer = new byte[USUAL_SIZE];
        }
    }
}
