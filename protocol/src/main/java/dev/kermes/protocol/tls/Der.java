package dev.kermes.protocol.tls;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** An item of ASN.1, for the parts of OpenSSL's files that Java does not read. Damage is an IllegalArgumentException. */
final class Der {
    static final int INTEGER = 0x02;
    static final int OCTET_STRING = 0x04;
    static final int SEQUENCE = 0x30;

    final int tag;
    final byte[] content;

    Der(int tag, byte[]... parts) {
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(joined::writeBytes);
        this.tag = tag;
        content = joined.toByteArray();
    }

    /** Stands for bytes that are items in a row. */
    static Der row(byte[] bytes) {
        return new Der(SEQUENCE, bytes);
    }

    /** A length from 128 on is preceded by the count of its bytes. */
    List<Der> items() {
        List<Der> items = new ArrayList<>();
        for (int at = 0; at < content.length; ) {
            require(at + 2 <= content.length);
            int itemTag = content[at++] & 0xff;
            int length = content[at++];
            if (length < 0) {
                int count = length & 0x7f;
                require(count <= 3 && at + count <= content.length);
                length = new BigInteger(1, content, at, count).intValue();
                at += count;
            }
            require(at + length <= content.length);
            items.add(new Der(itemTag, Arrays.copyOfRange(content, at, at + length)));
            at += length;
        }
        return items;
    }

    Der item(int index) {
        List<Der> items = items();
        require(index < items.size());
        return items.get(index);
    }

    int positive() {
        BigInteger number = new BigInteger(1, content);
        require(tag == INTEGER && number.signum() > 0 && number.bitLength() < Integer.SIZE);
        return number.intValue();
    }

    /** An object identifier, with dots. Its numbers have seven bits to a byte, and the first two share one. */
    String identifier() {
        StringBuilder text = new StringBuilder();
        long number = 0;
        for (byte next : content) {
            number = (number << 7) | (next & 0x7f);
            if (next >= 0) {
                long first = text.isEmpty() ? Math.min(number / 40, 2) : 0;
                text.append(text.isEmpty() ? first + "." : ".").append(number - 40 * first);
                number = 0;
            }
        }
        return text.toString();
    }

    byte[] encoded() {
        ByteArrayOutputStream item = new ByteArrayOutputStream();
        item.write(tag);
        int count = (Integer.SIZE - Integer.numberOfLeadingZeros(content.length) + 7) / 8;
        if (content.length > 0x7f) {
            item.write(0x80 | count);
        }
        for (int i = Math.max(count, 1) - 1; i >= 0; i--) {
            item.write(content.length >> (8 * i));
        }
        item.writeBytes(content);
        return item.toByteArray();
    }

    private static void require(boolean sound) {
        if (!sound) {
            throw new IllegalArgumentException("its encoding is damaged");
        }
    }
}
