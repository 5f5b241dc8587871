package dev.kermes.server.type.bloom;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.Dump;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.RdbWriter;
import dev.kermes.protocol.rdb.bloom.BloomShape;
import dev.kermes.protocol.rdb.bloom.BloomShape.Layer;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Bloom filters on their way through payloads and chunks. */
class BloomStorageTest {
    private static final String SAMPLE = "BF.RESERVE k 0.01 2\nBF.MADD k a bb sixteen-letters! \351";

    /** What RedisBloom 2.8 answers to DUMP, and to BF.SCANDUMP at 0, after those commands. */
    private static final String SAMPLE_DUMP = bytes("""
            07813016e5a289bef80402040202020502020202047b14ae47e17a743f020804e9862fb2350e26400240400200050802c420\
            880210056102020204047b14ae47e17a643f0209044af7d49edef0284002404002000508004404204a9225890202000a00dd\
            f9feeae07689e2\
            """);

    private static final String SAMPLE_HEADER = bytes("""
            04000000000000000200000005000000020000000800000000000000400000000000000002000000000000007b14ae47e17a\
            743fe9862fb2350e2640080000000200000000000000000800000000000000400000000000000002000000000000007b14ae\
            47e17a643f4af7d49edef0284009000000040000000000000000\
            """);

    private static final int FOOTER_BYTES = 10;

    @Test
    void hasRedisBloomsBytes() {
        try (TestServer server = new TestServer()) {
            Client client = server.client();
            server.check(SAMPLE);
            assertThat(client.call("BF.SCANDUMP", "k", 0).texts()).containsExactly("1", SAMPLE_HEADER);
            assertThat(value(client.call("DUMP", "k").text())).isEqualTo(value(SAMPLE_DUMP));
            client.call("RESTORE", "theirs", 0, SAMPLE_DUMP);
            server.check("BF.MEXISTS theirs a bb \351 c -> [:1, :1, :1, :0]");
        }
    }

    /** Redis compresses each layer whole. */
    @Test
    void readsALargeCompressedLayer() {
        BloomShape shape = BloomShape.of(500_000, 0.01, 2, true);
        byte[] bits = new byte[(int) shape.bytes()];
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            bits[random.nextInt(bits.length)] = (byte) random.nextInt();
        }
        String payload = payload(shape, bits);
        assertThat(payload.length()).isLessThan(bits.length / 2);
        try (TestServer server = new TestServer()) {
            server.client().call("RESTORE", "k", 0, payload);
            assertThat(server.client().call("BF.SCANDUMP", "k", 1).texts().get(1))
                    .isEqualTo(Slice.of(bits).toString());
        }
    }

    @Test
    void refusesForgedSizes() {
        try (TestServer server = new TestServer()) {
            Client client = server.client();
            int options = BloomShape.of(1, 0.1, 2, true).options();
            for (Layer layer : List.of(
                    new Layer(1, 0.1, 2_079_441_542, 3e9, 8, 0, 0),
                    new Layer(1, 0.1, 4, 5, 8, 7, 0),
                    new Layer(0, 0.1, 4, 5, 8, 0, 0),
                    new Layer(1, Double.NaN, 4, 5, 8, 0, 0),
                    new Layer(1, 0.1, 4, 5, 8, 0, -1))) {
                BloomShape shape = new BloomShape(options, 2, List.of(layer));
                assertThat(client.call("BF.LOADCHUNK", "k", 1, shape.header())).hasToString("-ERR received bad data");
                assertThat(client.call("RESTORE", "k", 0, payload(shape, new byte[8])))
                        .hasToString("-ERR Bad data format");
            }
            BloomShape huge = BloomShape.of(1L << 40, 0.1, 2, true);
            assertThat(client.call("BF.LOADCHUNK", "k", 1, huge.header()).text())
                    .contains("Insufficient memory");
            assertThat(client.call("RESTORE", "k", 0, payload(huge, new byte[8])))
                    .hasToString("-ERR Bad data format");
            server.check("DBSIZE -> :0");
        }
    }

    /** RedisBloom 8.8 gives these answers for the same header. */
    @Test
    void aFilterOfEarlyRedisBloomHasItsHashesAndGrowsInPowersOfTwo() {
        try (TestServer server = new TestServer()) {
            BloomShape early = new BloomShape(0, 2, List.of(new Layer(2, 0.1, 4, 5, 8, 6, 0)));
            server.client().call("BF.LOADCHUNK", "k", 1, early.header());
            server.check("BF.MADD k a b c d e f g h i j k l m n o p q r s t u v w x y z");
            assertThat(server.client().call("BF.SCANDUMP", "k", 1).texts()).endsWith(bytes("0008020110401110"));
            assertThat(server.client().call("BF.DEBUG", "k").texts())
                    .startsWith("size:25")
                    .endsWith("bytes:64 bits:512 hashes:7 hashwidth:32 capacity:56 size:2 ratio:0.0125");
        }
    }

    private static String payload(BloomShape shape, byte[] bits) {
        ByteQueue value = new ByteQueue();
        RdbWriter writer = new RdbWriter(value);
        writer.encoding(RdbEncoding.MODULE);
        shape.writeBefore(0, writer);
        writer.stringItem(bits.length, 0, Slice.of(bits));
        shape.writeBefore(1, writer);
        writer.endModuleValue();
        return Dump.finish(value).toString();
    }

    private static String value(String payload) {
        return payload.substring(0, payload.length() - FOOTER_BYTES);
    }

    private static String bytes(String hex) {
        return Slice.of(HexFormat.of().parseHex(hex)).toString();
    }
}
