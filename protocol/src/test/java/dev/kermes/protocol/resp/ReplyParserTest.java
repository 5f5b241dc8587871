package dev.kermes.protocol.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplyParserTest {
    private static final String EVERY_TYPE = crlf("+OK;-ERR no;:-9223372036854775808;$4;a;b;$0;;$-1;*-1;*0;_;,1.5;#t;"
            + "(12345678901234567890;!3;BAD;=6;txt:hi;%1;+k;~2;:1;*1;_;|1;+ttl;:3;*2;|0;:1;|1;+a;+b;:2;>1;+news;");

    @Test
    void readsEveryTypeAndDropsAttributes() {
        assertThat(parse(EVERY_TYPE, () -> 1000))
                .containsExactly(
                        "STATUS OK",
                        "ERROR ERR no",
                        "INTEGER -9223372036854775808",
                        "STRING a\r\nb",
                        "STRING ",
                        "NULL ",
                        "NULL ",
                        "ARRAY ",
                        "NULL ",
                        "DOUBLE 1.5",
                        "BOOLEAN t",
                        "BIG_NUMBER 12345678901234567890",
                        "ERROR BAD",
                        "VERBATIM hi",
                        "MAP (STATUS k)(SET (INTEGER 1)(ARRAY (NULL )))",
                        "ARRAY (INTEGER 1)(INTEGER 2)",
                        "PUSH (STATUS news)");
    }

    @Test
    void givesTheSameResultHoweverSoundOrDamagedInputIsSplit() {
        Random random = new Random(1);
        for (int round = 0; round < 3000; round++) {
            StringBuilder input = new StringBuilder(EVERY_TYPE);
            for (int damage = round % 3; damage > 0; damage--) {
                input.setCharAt(random.nextInt(input.length()), EVERY_TYPE.charAt(random.nextInt(input.length())));
            }
            String text = input.toString();
            assertThat(parse(text, () -> 1 + random.nextInt(7))).as(text).isEqualTo(parse(text, text::length));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "HTTP/1.1|got \"H\" as reply type byte at 0",
                "*2;:1;:x;|invalid value after ':' at 8",
                "*1;#x;|invalid value after '#' at 4",
                "$-2;|invalid length at 0",
                "$2000000001;|invalid length at 0",
                "*99999999999999999999;|invalid length at 0",
                "$1;ab;|string longer than announced at 0",
                "=2;ab;|verbatim string without a format at 0"
            })
    void namesAFaultAndItsOffset(String input, String fault) {
        assertThat(parse(crlf(input), () -> 1)).containsExactly(fault);
    }

    @Test
    void limitsNesting() {
        String deepest = crlf("*1;".repeat(ReplyParser.MAX_DEPTH) + ":1;");
        assertThat(parse(deepest, () -> 100)).singleElement().asString().contains("(INTEGER 1)");
        assertThat(parse(crlf("*1;") + deepest, () -> 100)).containsExactly("reply nested more than 1000 deep at 4000");
    }

    @Test
    void anAnnouncedLengthReservesNothing() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        List<String> replies = parse(crlf("*2000000000;%2000000000;$2000000000;abc"), () -> 5);
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(10 << 20);
        assertThat(replies).isEmpty();
    }

    private static String crlf(String text) {
        return text.replace(";", "\r\n");
    }

    /** Feeds the input in steps, moving the unused bytes each time as a client's buffer would. */
    private static List<String> parse(String input, IntSupplier step) {
        ReplyParser parser = new ReplyParser();
        List<String> results = new ArrayList<>();
        try {
            for (int used = 0, arrived = 0; arrived < input.length(); ) {
                arrived = Math.min(input.length(), arrived + step.getAsInt());
                for (boolean more = true; more; ) {
                    byte[] bytes = ("?" + input.substring(used, arrived)).getBytes(ISO_8859_1);
                    Reply reply = parser.parse(bytes, 1, bytes.length);
                    used += parser.position() - 1;
                    more = reply != null && results.add(show(reply));
                }
            }
        } catch (ProtocolException e) {
            results.add(e.reason() + " at " + e.offset());
        }
        return results;
    }

    private static String show(Reply reply) {
        List<String> items = new ArrayList<>();
        for (Reply item : reply.items()) {
            items.add(show(item));
        }
        return reply.type() + " " + reply.string()
                + items.stream().map(item -> "(" + item + ")").collect(Collectors.joining());
    }
}
