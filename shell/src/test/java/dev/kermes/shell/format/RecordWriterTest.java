package dev.kermes.shell.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.ShellOption;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecordWriterTest {
    private static final String AWKWARD = "a\"b,\\\r\n\001\303\251\377";

    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private final OutputWriter out = new OutputWriter(printed, false);

    @Test
    void csvDoublesQuotesAndHasOneHeader() {
        RecordWriter records = records("--csv");
        records.print(new RecordTable("key", "size", "slots").add(AWKWARD, 1, List.of(2, 3)));
        records.print(new RecordTable("key", "size", "slots").add("", null, true));
        assertThat(printed.toString(UTF_8))
                .isEqualTo("key,size,slots\n\"a\"\"b,\\\r\n\001\u00e9\\xff\",1,\"2 3\"\n\"\",,true\n");
    }

    @Test
    void jsonNestsDetails() {
        RecordTable details = new RecordTable("key", "size").add(AWKWARD, null);
        records("--json").print(new RecordTable("ok", "details").add(true, details), details);
        assertThat(printed.toString(UTF_8))
                .isEqualTo(
                        "{\"ok\":true,\"details\":[{\"key\":\"a\\\"b,\\\\\\r\\n\\u0001\u00e9\\\\xff\",\"size\":null}]}\n");
    }

    @Test
    void quotedJsonGivesEveryByteBack() throws IOException {
        Slice bytes =
                Slice.of(IntStream.range(0, 256).mapToObj(Character::toString).collect(joining()));
        records("--quoted-json").print(new Reply(Reply.Type.STRING, bytes, List.of()));
        out.flush();
        try (JsonParser parser = new JsonFactory().createParser(printed.toByteArray())) {
            assertThat(Quoting.split(Slice.of('"' + parser.nextTextValue() + '"')))
                    .containsExactly(bytes.toBytes());
            assertThat(parser.nextToken()).isNull();
        }
    }

    private RecordWriter records(String option) {
        return Objects.requireNonNull(
                RecordWriter.asked(new CliArguments(List.of(option), List.of(ShellOption.values())), out));
    }
}
