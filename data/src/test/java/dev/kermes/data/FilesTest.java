package dev.kermes.data;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.rdb.bloom.BloomShape;
import dev.kermes.testkit.Outcome;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** JSON lines and CSV as people write them, and what a file cannot hold. */
class FilesTest {
    private static final String USERS = """
            {"database":0,"key":"user:1","type":"hash","value":[{"field":"id","value":"1"},{"field":"name","value":"Zo\\u00EB, B."}]}
            {"database":0,"key":"user:2","type":"hash","value":[{"field":"id","value":"2"},{"field":"zip","value":"007"}]}
            """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,name,zip\n1,\"Zoë, B.\",\n2,,007\n",
                "\ufeffid;name;zip\r\n1;Zoë, B.;\r\n\r\n2;\"\";007",
                "sep=;\nid;name;zip;;\n1;Zoë, B.\n;;;;\n2;;007;;\n",
                "Our users\n\nid\tname\tzip\n1\tZoë, B.\t\nid\tname\tzip\n2\t\t007\n",
                "id, name, zip\n1, \"Zoë, B.\",\n2, , 007\n"
            })
    void aTableIsReadAsSpreadsheetsSaveIt(String table) throws IOException {
        assertThat(Run.succeed("copy", write("users.csv", table), "-", "--key", "user:{ID}"))
                .isEqualTo(USERS);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "id,a/1,x/1,y|row 3: the key \"u1\" has come before",
                "id,a/,x|row 2: the key needs the column id",
                "id,a/1,x,y|row 2: cell 3 is in a column that has no name",
                "id,a/1,x/The end|row 3: it has no separator",
                "id,a,a/1,x,y|two columns are named",
                "id,a/1,\"x|EOF reached",
                "name,a/1,x|no header with the column id"
            })
    void aBadTableIsRefusedWithItsRow(String table, String complaint) throws IOException {
        Outcome outcome = Run.data("copy", write("bad.csv", table.replace('/', '\n')), "-", "--key", "u{id}");
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.err()).contains(complaint);
    }

    /** That is how kermes-check-rdb exports one. */
    @Test
    void aBloomFilterIsPutTogetherFromItsChunksUnlessTheyDoNotFit() throws IOException {
        BloomShape shape = BloomShape.of(100, 0.01, 2, true);
        int bytes = (int) shape.bytes();
        Path whole = bloomFilter("whole.jsonl", shape, bytes);
        Path split = bloomFilter("split.jsonl", shape, 3, bytes - 3);
        Run.succeed("copy", split, folder.resolve("split.rdb"));
        assertThat(Run.succeed("diff", whole, folder.resolve("split.rdb"))).contains("1 the same");
        assertThat(Run.data("report", bloomFilter("short.jsonl", shape, bytes - 1))
                        .status())
                .isEqualTo(2);
        assertThat(Run.data("report", bloomFilter("long.jsonl", shape, 3, bytes))
                        .err())
                .contains("the chunks of a Bloom filter");
    }

    @Test
    void anEncodingIsNeverGuessed() throws IOException {
        Path table = Files.writeString(folder.resolve("a.csv"), "id,name,zip\n1,\"Zoë, B.\"\n2,,007", ISO_8859_1);
        assertThat(Run.data("copy", table, "-", "--key", "user:{id}").err()).contains("--encoding windows-1252");
        assertThat(Run.succeed("copy", table, "-", "--key", "user:{id}", "--encoding", "windows-1252"))
                .isEqualTo(USERS);
    }

    @Test
    void anExportedCellStaysText() throws IOException {
        Path lines = lines("{'key':'=a','type':'hash','value':{'@f':'+1 555','n':-5}}");
        Path table = folder.resolve("out.csv");
        Run.succeed("copy", lines, table);
        assertThat(Files.readString(table)).isEqualTo("\ufeffkey,'@f,n\r\n'=a,'+1 555,-5\r\n");
        Run.succeed("diff", lines, table);
        assertThat(Run.data("copy", lines, table).err()).contains("give --replace");
    }

    @Test
    void jsonMayHaveItsFieldsInAnyOrder() throws IOException {
        Path lines = lines(
                "\ufeff{'value':[{'value':1,'field':'id'},{'field':'name','value':'Zoë, B.'}],'type':'hash','key':'user:1'}"
                        + "\r\n\r\n{'key':'user:2','expiresAtMs':null,'type':'hash','value':{'id':2,'zip':'007'}}");
        assertThat(Run.succeed("copy", lines, "-")).isEqualTo(USERS);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "{'key':'b','type':'string','value':'x','ttl':5}|unknown field \"ttl\"",
                "{'key':'a','type':'string','value':'x'}|has come before",
                "{'key':'b','type':'set','value':['x','x']}|has \"x\" twice",
                "{'key':'b','type':'list','value':[]}|the value is empty",
                "{'key':'b','type':'zset','value':[{'member':'x','score':'nan'}]}|must be a number",
                "{'key':'b','type':'string','value':'\\ud800'}|surrogate",
                "{'key':'b','type':'strings','value':'x'}|unknown type",
                "{'key':'b','type':'string','value':'x'|Unexpected end-of-input"
            })
    void badJsonIsRefusedWithItsLine(String line, String complaint) throws IOException {
        Outcome outcome = Run.data("copy", lines("{'key':'a','type':'string','value':'x'}\n" + line), "-");
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.err()).contains("line 2: ", complaint);
    }

    @Test
    void whatADialectCannotHoldIsNamed() throws IOException {
        Path lines = lines("""
                {'key':'timed','type':'hash','value':[{'field':'a','value':'1','expiresAtMs':4102444800000},{'field':'b','value':'2'}]}
                {'key':'past','type':'hash','value':[{'field':'a','value':'1','expiresAtMs':5},{'field':'b','value':'2'}]}
                {'key':'over','type':'hash','value':[{'field':'a','value':'1','expiresAtMs':5}]}
                {'key':'old','type':'string','value':'x','expiresAtMs':5}
                {'key':'seats','type':'array','insertIndex':12,'value':[{'index':12,'value':'Ann'}]}
                {'key':'doc','type':'graphdata','value':[{'base64':'gYK2qYXWrWgDBQFhAA=='}]}
                {'type':'function','value':'#!lua name=lib\\nredis.register_function(\\u0027f\\u0027, function() end)'}
                """);
        Outcome old = Run.data("copy", lines, folder.resolve("6.rdb"), "--for", "redis-6.2");
        assertThat(old.status()).isOne();
        assertThat(old.out()).contains("6 read, 2 written, 2 expired, 2 failed");
        assertThat(old.err()).contains("\"timed\"", "field expiry needs", "\"seats\"", "function library lib");
        assertThat(Run.data("copy", lines, folder.resolve("v.rdb"), "--for", "valkey-9")
                        .out())
                .contains("3 written");
        assertThat(Files.readString(folder.resolve("v.rdb"), ISO_8859_1)).startsWith("VALKEY080");
        assertThat(Run.data("diff", lines, folder.resolve("v.rdb")).out())
                .startsWith("Only in A: key \"seats\"\nKeys: 3 the same");
        for (String name : List.of("8.rdb", "8.csv", "8.resp", "8.jsonl")) {
            Run.succeed("copy", lines, folder.resolve(name));
            assertThat(Run.succeed("diff", lines, folder.resolve(name))).contains("4 the same");
        }
    }

    @Test
    void aFileOfCommandsMustOnlyWriteAndEachMustWork() throws IOException {
        assertThat(Run.succeed("copy", write("a.resp", "SET a 1\r\n\r\nINCR a"), "-"))
                .contains("\"value\":\"2\"");
        assertThat(Run.data("copy", write("a.resp", "SET a 1\nSADD a 1\n"), "-").err())
                .contains("offset 8", "WRONGTYPE");
        assertThat(Run.data("copy", write("a.resp", "CONFIG SET save 1\n"), "-").err())
                .contains("only writes data");
    }

    @Test
    void anOutputThatCannotBeWrittenFailsTheCopy() throws IOException {
        OutputStream full = OutputStream.nullOutputStream();
        full.close();
        Outcome outcome = new Run("", full, Map.of(), "copy", write("a.jsonl", USERS), "-").outcome();
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.err()).contains("2 read, 0 written, 0 expired, 2 failed");
    }

    private Path lines(String text) throws IOException {
        return write("in.jsonl", text.replace('\'', '"'));
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    @Test
    void aJsonDocumentIsReadableAndComesBack() throws IOException {
        String document =
                "{\"n\":[1.5,18446744073709551615,null],\"s\":\"" + "\\u00E9\\uD83D\\uDE00\\n".repeat(30_000) + "\"}";
        String lines = "{\"database\":0,\"key\":\"long\",\"type\":\"ReJSON-RL\",\"document\":" + document + "}\n"
                + "{\"database\":0,\"key\":\"short\",\"type\":\"ReJSON-RL\",\"expiresAtMs\":4102444800000,\"document\":7}\n";
        Path file = write("documents.jsonl", lines);
        for (String name : List.of("documents.rdb", "documents.resp")) {
            Run.succeed("copy", file, folder.resolve(name));
            assertThat(Run.succeed("copy", folder.resolve(name), "-").lines())
                    .containsExactlyInAnyOrderElementsOf(lines.lines().toList());
            Run.succeed("diff", file, folder.resolve(name));
        }
        assertThat(folder.resolve("documents.resp"))
                .content(UTF_8)
                .contains("JSON.SET\r\n$5\r\nshort\r\n$1\r\n$\r\n$1\r\n7\r\n");
        assertThat(Run.succeed("report", file)).contains("ReJSON-RL");
        assertThat(Run.data("copy", write("wrong.jsonl", "{\"document\":[],\"key\":\"k\",\"type\":\"list\"}"), "-")
                        .err())
                .contains("line 1: \"type\" must be ReJSON-RL");
    }

    private Path bloomFilter(String name, BloomShape shape, int... chunkBytes) throws IOException {
        String chunks = Stream.concat(
                        Stream.of(shape.header().toBytes()),
                        IntStream.of(chunkBytes).mapToObj(byte[]::new))
                .map(chunk ->
                        "{\"cursor\":1,\"base64\":\"" + Base64.getEncoder().encodeToString(chunk) + "\"}")
                .collect(Collectors.joining(","));
        return Files.writeString(
                folder.resolve(name), "{\"key\":\"k\",\"type\":\"MBbloom--\",\"value\":[" + chunks + "]}\n");
    }
}
