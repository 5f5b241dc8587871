package dev.kermes.server.type.cms;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class CmsCommandsTest {
    @AutoClose
    private final TestServer server = new TestServer();

    @Test
    void countsAndMerges() {
        server.check("""
                CMS.INITBYPROB a 0.001 0.01 -> +OK
                CMS.INCRBY a x 5 y 2 x 1 -> [:5, :2, :6]
                CMS.INFO a -> [+width, :2000, +depth, :7, +count, :8]
                CMS.INITBYDIM b 2000 7
                CMS.INCRBY b y 4294967294 y 9 -> [:4294967294, -CMS: INCRBY overflow]
                CMS.MERGE a 2 a b -> -CMS: MERGE overflow
                CMS.MERGE a 1 a WEIGHTS -1 -> -CMS: MERGE overflow
                CMS.MERGE a 1 a WEIGHTS 9223372036854775807 -> -CMS: MERGE overflow
                CMS.MERGE b 2 a a WEIGHTS 3 -1 -> +OK
                CMS.QUERY b x y z -> [:12, :4, :0]
                CMS.QUERY a x y -> [:6, :2]
                COMMAND GETKEYS CMS.MERGE a 2 b c WEIGHTS 1 2 -> ["a", "b", "c"]
                TYPE a -> +CMSk-TYPE
                """);
    }

    @Test
    void refusesBadUse() {
        server.check("""
                CMS.INITBYDIM k 10 2
                CMS.INITBYDIM other 10 3
                CMS.INITBYDIM k 10 2 -> -CMS: key already exists
                CMS.INITBYDIM n 0 2 -> -CMS: invalid width
                CMS.INITBYDIM n 1 65537 -> -CMS: invalid depth, the most is 65536
                CMS.INITBYPROB n 1e-300 0.5 -> -CMS: invalid init arguments
                CMS.INITBYPROB n 0.5 1e-300 -> -CMS: invalid init arguments
                CMS.INCRBY n a 1 -> -CMS: key does not exist
                CMS.INCRBY k a 1 b -1 -> -CMS: Number cannot be negative
                CMS.MERGE k 2 k -> -CMS: wrong number of keys
                CMS.MERGE k 1 k WEIGHTS 1 2 -> -CMS: wrong number of keys/weights
                CMS.MERGE k 1 other -> -CMS: width/depth is not equal
                CMS.QUERY k a -> [:0]
                """);
    }

    /** The counters take several pages. */
    @Test
    void theSumOfTwoIsNeverBelowAMapAndSeldomFarAbove() {
        List.of("a", "b").forEach(key -> server.check("CMS.INITBYDIM " + key + " 9000 5"));
        Random random = new Random(1);
        long[] model = new long[5000];
        for (int batch = 0; batch < 100; batch++) {
            StringBuilder command = new StringBuilder(batch % 2 == 0 ? "CMS.INCRBY a" : "CMS.INCRBY b");
            for (int i = 0; i < 100; i++) {
                int item = random.nextInt(model.length);
                int increment = random.nextInt(100);
                model[item] += increment;
                command.append(' ').append(item).append(' ').append(increment);
            }
            server.check(command.toString());
        }
        server.check("CMS.MERGE a 2 b a");
        String items = IntStream.range(0, model.length).mapToObj(i -> " " + i).collect(Collectors.joining());
        List<String> estimates = server.client()
                .call((Object[]) ("CMS.QUERY a" + items).split(" "))
                .texts();
        assertThat(IntStream.range(0, model.length).mapToLong(i -> Long.parseLong(estimates.get(i)) - model[i]))
                .allMatch(excess -> excess >= 0)
                .filteredOn(excess -> excess > 0)
                .hasSizeLessThan(model.length / 20);
    }
}
