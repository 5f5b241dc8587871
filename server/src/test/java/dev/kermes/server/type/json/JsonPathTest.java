package dev.kermes.server.type.json;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonPathTest {
    private static final String SHOP = """
            {"n":[0,1,2,3,4,5],"limit":10,"a b":1," it's":2,"\\\\":3,"pattern":"^p",
             "items":[{"id":1,"name":"pen","price":2.5,"tags":["blue","cheap"],"size":{"w":1,"h":2}},
                      {"id":2,"name":"Pad","price":10,"tags":[],"sold":true,"size":{"h":2.0,"w":1}},
                      {"id":3,"name":"ink 7","price":30,"tags":["blue"],"sold":null}]}""";

    @AutoClose
    private static final TestServer SERVER = new TestServer();

    @BeforeAll
    static void fill() {
        SERVER.client().call("JSON.SET", "shop", "$", SHOP);
        SERVER.check("JSON.SET deep $ " + "[".repeat(127) + "\"a\"" + "]".repeat(127));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " -> ", quoteCharacter = '`', textBlock = """
            $.n[1,-1,1,9] -> [1,5,1]
            $.n[-99] -> [0]
            $.n[1:3] -> [1,2]
            $.n[-2:] -> [4,5]
            $.n[::2] -> [0,2,4]
            $.n[:-4:] -> [0,1]
            $.n[4:2] -> []
            $.n[1:99999999999999999999:99999999999999999999] -> [1]
            $['a b', " it's", '\\\\', ' it\\'s'] -> [1,2,3,2]
            $.items.[0].tags.* -> ["blue","cheap"]
            $..h -> [2,2.0]
            $..tags[0] -> ["blue","blue"]
            $.items..[?(@ == "blue")] -> ["blue","blue"]
            $.items[?(@.price > 2.5)].id -> [2,3]
            $.items[?@.price >= $.limit && @.price <= 10.0].id -> [2]
            $.items[?(@.id < 2 || @.id == 3 && @.sold == false)].id -> [1]
            $.items[?((@.id < 2 || @.id == 3) && @.sold == null)].id -> [3]
            $.items[?(@.sold)].id -> [2,3]
            $.items[?(@.sold != true)].id -> [1,3]
            $.items[?(@.name < 'a')].id -> [2]
            $.items[?(@.name > 1)].id -> []
            $.items[?(@.tags[*] == "cheap")].id -> [1]
            $.items[?(@.id == $.n[2:])].id -> [2,3]
            $.items[?(@.size == $.items[0].size)].id -> [1,2]
            $.items[?(@.tags[?(@ == "cheap")])].id -> [1]
            $.items[?(@.name =~ "(?i)^p")].id -> [1,2]
            $.items[?(@.name =~ $.pattern)].id -> [1]
            $.items[?(@.name =~ "\\\\s\\\\d{1,3}$")].id -> [3]
            $.items[?(@.name =~ "(")].id -> []
            """)
    void selects(String path, String matches) {
        assertThat(get("shop", path).text()).isEqualTo(matches);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "$.",
                "$..",
                "$[",
                "$[]",
                "$[01]",
                "$[1,'a']",
                "$[::-1]",
                "$[::0]",
                "$['a",
                "$['\\n']",
                "$.a b",
                "$[?()]",
                "$[?(!@.a)]",
                "$[?(@ == 1e3)]",
                "$[?(@.a"
            })
    void refusesWhatTheModuleDoes(String path) {
        assertThat(get("shop", path).toString())
                .matches("-Error occurred at position \\d+, .*expected one of the following: .+");
    }

    @Test
    void theDeepestPathsFitTheStack() {
        String down = "[0]".repeat(120) + "..";
        String nested = "$" + (down + "[?$").repeat(PathParser.MOST_NESTED_FILTERS);
        String parentheses = "(".repeat(PathParser.MOST_NESTED_PARENTHESES) + "@ =~ '^(((a?){10}){10}){3}$'"
                + ")".repeat(PathParser.MOST_NESTED_PARENTHESES);
        String path =
                nested.substring(0, nested.length() - 1) + parentheses + "]".repeat(PathParser.MOST_NESTED_FILTERS);
        assertThat(get("deep", path).text()).endsWith("]]]]],[[[[\"a\"]]]],[[[\"a\"]]],[[\"a\"]],[\"a\"],\"a\"]");
        for (String expression : List.of(
                "(".repeat(500) + "a" + ")".repeat(500), "a?".repeat(500), "(?:a?){500}", "a{0,1000}".repeat(4))) {
            assertThat(get("deep", "$..[?@ =~ '" + expression + "']").text()).isEqualTo("[\"a\"]");
        }
    }

    @Test
    void refusesWhatWouldTakeTooLong() {
        assertThat(get("deep", "$" + "[?@".repeat(9) + "]".repeat(9)))
                .hasToString("-ERR the path nests more than 8 filters");
        assertThat(get("deep", "$[?" + "(".repeat(100_000)))
                .hasToString("-ERR the path nests more than 64 parentheses");
        assertThat(get("deep", "$" + ".a".repeat(600_000))).hasToString("-ERR the path is longer than 1048576 bytes");
        assertThat(get("deep", "$" + "[0,0]".repeat(100) + ".a").text()).contains("too many steps");
        for (String expression : List.of("((a{1000}){1000}){1000}", "a".repeat(2000))) {
            assertThat(get("deep", "$..[?@ =~ '" + expression + "']").text()).endsWith("expression is too large");
        }
        Client.Value merged =
                SERVER.client().call("JSON.MERGE", "deep", "$" + "[0,0]".repeat(16), "1" + " ".repeat(100_000));
        assertThat(merged.text()).contains("too many steps");
        SERVER.client().call("JSON.SET", "named", "$", "{\"" + "n".repeat(1 << 20) + "\":1}");
        assertThat(get("named", "$[?" + "$.*==2||".repeat(20_000) + "@==1]").text())
                .contains("too many steps");
        assertThat(get("named", "$.*").text()).isEqualTo("[1]");
        SERVER.check("JSON.SET text $ [\"" + "a".repeat(50_000) + "\"]");
        assertThat(get("text", "$[?@ =~ '(a+)+b']").text()).isEqualTo("[]");
        for (String expression : List.of("(?i)[\\\\x{1c80}-\\\\x{1c88}]", "(?i)[\\\\x{100}-\\\\x{ffff}]b")) {
            assertThat(get("text", "$[?@ =~ '" + expression + "']").text()).endsWith("U+1C80 to U+1C88");
        }
    }

    @Test
    void anyMixOfTokensGivesMatchesOrASyntaxError() {
        String[] tokens =
                "$ @ . . .. * [ [ ] ] ] [? [?(@ ( ) )] , : - 0 1 -2 1.5 'id' \" ' \\ items n name == != < >= =~ && || true null"
                        .split(" ", -1);
        Random random = new Random(1);
        int valid = 0;
        for (int round = 0; round < 6000; round++) {
            StringBuilder path = new StringBuilder(
                    List.of("$.", "$..", "$.n[", "$.items[?@.id", "").get(round % 5));
            for (int i = random.nextInt(5); i >= 0; i--) {
                path.append(tokens[random.nextInt(tokens.length)]).append(random.nextInt(9) == 0 ? " " : "");
            }
            Client.Value reply = get("shop", path + (round % 5 == 2 || round % 5 == 3 ? "]" : ""));
            valid += reply.type() == '$' ? 1 : 0;
            assertThat(reply.toString()).as("%s", path).matches("\".*|-Error occurred.*|-ERR Path does not exist");
        }
        assertThat(valid).isGreaterThan(300);
    }

    private static Client.Value get(String key, String path) {
        return SERVER.client().call("JSON.GET", key, path);
    }
}
