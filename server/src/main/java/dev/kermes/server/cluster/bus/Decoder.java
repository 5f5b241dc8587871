package dev.kermes.server.cluster.bus;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.server.cluster.bus.Message.Gossip;
import dev.kermes.server.cluster.bus.Message.Header;
import dev.kermes.server.cluster.bus.Message.Rumour;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Turns a frame, whose length {@link Framer} has found to fit its type, into a message with only safe texts. */
final class Decoder {
    private final byte[] bytes;
    private final ByteBuffer in;
    private final boolean usesTls;

    Decoder(byte[] bytes, int length, boolean usesTls) {
        this.bytes = bytes;
        this.usesTls = usesTls;
        in = ByteBuffer.wrap(bytes, 0, length);
    }

    /** Only a publication goes on referring to the frame. */
    Message decode(MessageType type) throws Malformed {
        int at = Layout.HEADER_SIZE;
        Message.Body body = switch (type) {
            case PING, PONG, MEET -> gossip();
            case FAIL -> new Message.Failure(id(at));
            case UPDATE -> new Message.Update(id(at + Layout.UPDATE_ID), epoch(at), slots(at + Layout.UPDATE_SLOTS));
            case PUBLISH, PUBLISH_SHARD -> publication();
            case VOTE_REQUEST, VOTE, PAUSE_REQUEST, MODULE -> new Message.Empty();
        };
        return new Message(type, header(), body);
    }

    private Header header() throws Malformed {
        return new Header(
                id(Layout.SENDER),
                bytes[Layout.PRIMARY] == 0 ? "" : id(Layout.PRIMARY),
                address(Layout.IP),
                ports(Layout.MAIN_PORT, Layout.OTHER_PORT, Layout.BUS_PORT),
                epoch(Layout.CURRENT_EPOCH),
                epoch(Layout.CONFIG_EPOCH),
                in.getLong(Layout.OFFSET),
                slots(Layout.SLOTS),
                in.getChar(Layout.FLAGS) & ~Layout.ALL_EXTENSIONS,
                bytes[Layout.STATE] == 0,
                bytes[Layout.MARKS] & (Header.PAUSED | Header.FORCED));
    }

    private Message.Publication publication() {
        int at = Layout.HEADER_SIZE + Layout.PUBLICATION_DATA;
        int end = at + in.getInt(Layout.HEADER_SIZE);
        return new Message.Publication(in.slice(at, end - at), in.slice(end, in.limit() - end));
    }

    private Gossip gossip() throws Malformed {
        List<Rumour> rumours = new ArrayList<>();
        int at = Layout.HEADER_SIZE;
        for (int left = in.getChar(Layout.RUMOUR_COUNT); left > 0; left--) {
            rumours.add(rumour(at));
            at += Layout.RUMOUR_SIZE;
        }
        boolean isExtended = (bytes[Layout.MARKS] & Layout.EXTENDED) != 0;
        int count = isExtended ? in.getChar(Layout.EXTENSION_COUNT) : 0;
        boolean knowsAll = (in.getChar(Layout.FLAGS) & Layout.ALL_EXTENSIONS) != 0 || (isExtended && count == 0);
        String hostname = "";
        String humanName = "";
        String shardId = "";
        Map<String, Long> forgotten = new LinkedHashMap<>();
        for (int i = 0; i < count; i++) {
            Malformed.unless(in.limit() - at >= Layout.EXTENSION_DATA, "an extension is missing");
            int length = in.getInt(at);
            Malformed.unless(
                    length >= Layout.EXTENSION_DATA && length % 8 == 0 && length <= in.limit() - at,
                    "an extension has a wrong length");
            int type = in.getChar(at + Layout.EXTENSION_TYPE);
            int data = at + Layout.EXTENSION_DATA;
            int size = length - Layout.EXTENSION_DATA;
            switch (type) {
                case Layout.HOSTNAME -> hostname = text(data, size);
                case Layout.HUMAN_NAME -> humanName = Names.humanName(text(data, size));
                case Layout.FORGOTTEN -> {
                    Malformed.unless(size >= Names.ID_LENGTH + Long.BYTES, "a forgotten node is cut short");
                    forgotten.put(id(data), in.getLong(data + Names.ID_LENGTH));
                }
                case Layout.SHARD_ID -> {
                    Malformed.unless(size >= Names.ID_LENGTH, "a shard id is cut short");
                    shardId = id(data);
                }
                default -> {}
            }
            knowsAll |= type != Layout.HOSTNAME;
            at += length;
        }
        Malformed.unless(at == in.limit(), "there are bytes after the gossip");
        Malformed.unless(Names.isHostname(hostname), "the hostname is not one");
        return new Gossip(rumours, hostname, humanName, shardId, forgotten, knowsAll);
    }

    private Rumour rumour(int at) throws Malformed {
        return new Rumour(
                id(at),
                Integer.toUnsignedLong(in.getInt(at + Layout.RUMOUR_PINGED)) * 1000,
                Integer.toUnsignedLong(in.getInt(at + Layout.RUMOUR_PONG)) * 1000,
                address(at + Layout.RUMOUR_IP),
                ports(at + Layout.RUMOUR_MAIN_PORT, at + Layout.RUMOUR_OTHER_PORT, at + Layout.RUMOUR_BUS_PORT),
                in.getChar(at + Layout.RUMOUR_FLAGS));
    }

    private Ports ports(int mainAt, int otherAt, int busAt) {
        return Ports.of(usesTls, in.getChar(mainAt), in.getChar(otherAt), in.getChar(busAt));
    }

    private BitSet slots(int at) {
        return BitSet.valueOf(in.slice(at, Layout.SLOTS_SIZE));
    }

    private long epoch(int at) throws Malformed {
        long epoch = in.getLong(at);
        Malformed.unless(epoch >= 0, "an epoch is out of range");
        return epoch;
    }

    private String id(int at) throws Malformed {
        String id = new String(bytes, at, Names.ID_LENGTH, ISO_8859_1);
        Malformed.unless(Names.isId(id), "an id is not one");
        return id;
    }

    private String address(int at) throws Malformed {
        String address = text(at, Layout.IP_SIZE);
        Malformed.unless(Names.isAddress(address), "an address is not one");
        return address;
    }

    private String text(int at, int size) {
        int length = 0;
        while (length < size && bytes[at + length] != 0) {
            length++;
        }
        return new String(bytes, at, length, ISO_8859_1);
    }
}
