package dev.kermes.shell.benchmark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.shell.client.ServerEndpoint;
import dev.kermes.shell.options.CliArguments;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Replies that no sound server gives, and splits that a socket seldom makes. A comma stands for CRLF. */
class ReplyCheckerTest {
    private final LoadTarget node = LoadTarget.single(new ServerEndpoint("server", 1, "", false, 0, null))
            .get(0);
    private final ReplyChecker checker = new ReplyChecker(node);

    @Test
    void countsRepliesWhereverTheStreamIsSplit() {
        String stream = ("+OK,$4,-a,,*2,*0,%1,:-9223372036854775808,_,>2,+invalidate,*1,$1,k,|1,+ttl,:1,#t,"
                        + "*2,|1,+a,+b,(7,=5,txt:a,*-1,$0,,")
                .replace(",", "\r\n");
        for (int step = 1; step <= stream.length(); step++) {
            checker.expect(null, 0, 7);
            int replies = 0;
            for (int at = 0; at < stream.length(); at += step) {
                assertThat(checker.isSatisfied()).isFalse();
                replies += feed(stream.substring(at, Math.min(at + step, stream.length())));
            }
            assertThat(replies).isEqualTo(7);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            -t ping_mbulk;    +OK,;           expected +PONG, but got "+OK"
            -t set;           $2,OK,;         expected +OK, but got "$2\\r\\nOK"
            -t set;           +OK,+OK,;       expected no more
            -t set;           !3,OOM,;        Error from server:1: OOM
            -t get;           :1,;            expected a string or null
            -t set,get;       $3,bad,;        expected the 3 bytes that SET writes
            -t get --verify;  $-1,;           expected the 3 bytes that SET writes
            -t get --verify;  _,;             expected the 3 bytes that SET writes
            -t sadd;          :2,;            expected 0 or 1
            -t lrange_100;    *101,;          expected an array of 1 to 100 strings
            -t lrange_100;    *1,:5,;         but got an array with ":5"
            -t lrange_100;    *1,-ERR late,;  Error from server:1: ERR late
            -t incr;          :1x,;           Protocol error
            -t get;           $1,ab,;         Protocol error
            -t get;           HTTP/1.1 400,;  Protocol error from server:1, at "HTTP/1.1 400
            """)
    void refuses(String options, String replies, String complaint) {
        CliArguments arguments = new CliArguments(List.of(options.split(" ")), BenchmarkOption.all());
        LoadPlan plan = LoadPlan.of(arguments);
        List<Workload> tests = StandardTests.chosenBy(arguments, plan);
        checker.expect(new PipelineBuffer(new TestRun(tests.get(tests.size() - 1), plan, 0, 1, 1), plan), 0, 1);
        assertThatThrownBy(() -> feed(replies.replace(",", "\r\n"))).hasMessageContaining(complaint);
    }

    private int feed(String bytes) {
        return checker.accept(ByteBuffer.wrap(bytes.getBytes(ISO_8859_1)), bytes.length());
    }
}
