package dev.kermes.server.scripting;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import party.iroiro.luajava.lua51.Lua51;

class PlainScriptsTest {
    /** Changes nothing but that the script is no longer plain. */
    private static final String FOR_LUA = "do local _ = {} end ";

    private final Random random = new Random(8);

    @Test
    void theUsualScriptsOfLocksArePlain() {
        assertThat(
                        isPlain(
                                "if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call('del', KEYS[1]) else return 0 end"))
                .isTrue();
        assertThat(isPlain("local t = redis.call('get', KEYS[1]) if not t or t ~= ARGV[1] then return 0 end"
                        + " redis.call('pexpire', KEYS[1], ARGV[2]) return 1"))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                FOR_LUA,
                "while true do end",
                "repeat until ARGV[1]",
                "return KEYS",
                "return KEYS[ARGV[1]]",
                "return (ARGV[1] or KEYS)[1]",
                "return (ARGV[1] or redis.call)('ping')",
                "local f = redis.call if ARGV[1] then f = 1 end return f('ping')",
                "return redis.call('ping')('ping')",
                "return redis.call('ping').ok",
                "return redis.pcall('ping')",
                "return ARGV[1] < 1",
                "return ...",
                "return function() end",
            })
    void whatCouldLoopOrFailIsNot(String script) {
        assertThat(isPlain(script)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void randomScriptsDoWhatTheyDoInLua(int version) {
        try (TestServer java = new TestServer();
                TestServer lua = new TestServer()) {
            java.run("HELLO " + version);
            lua.run("HELLO " + version);
            int plain = 0;
            for (int i = 0; i < 2500; i++) {
                String script = "local x, y\n" + block(2);
                plain += isPlain(script) ? 1 : 0;
                assertThat(eval(java.client(), script)).as(script).isEqualTo(eval(lua.client(), FOR_LUA + script));
            }
            assertThat(plain).isGreaterThan(2000);
            assertThat(java.run("DEBUG DIGEST")).isEqualTo(lua.run("DEBUG DIGEST"));
        }
    }

    private static String eval(Client client, String script) {
        return client.call("EVAL", script, 2, "a", "b", "1", "\0\u00ff")
                .toString()
                .replaceAll("[0-9a-f]{40}", "");
    }

    private static boolean isPlain(String script) {
        try (Lua51 lua = NativeLua.newState()) {
            lua.load(script);
            ByteBuffer dump = lua.dump();
            return PlainScripts.isPlain(new Bytecode(dump));
        }
    }

    private String block(int depth) {
        String statements =
                Stream.generate(() -> statement(depth)).limit(random.nextInt(3)).collect(Collectors.joining("\n"));
        return statements + "\n" + (random.nextBoolean() ? "return " + values(random.nextInt(3), depth) : "");
    }

    private String statement(int depth) {
        return switch (random.nextInt(depth == 0 ? 3 : 5)) {
                    case 0 -> call(depth);
                    case 1 -> pick("x = ", "y = ", "x, y = ", "local x, y = ") + values(1 + random.nextInt(2), depth);
                    case 2 -> "local " + pick("x", "y");
                    default ->
                        "if " + value(depth) + " then " + block(depth - 1) + " else " + block(depth - 1) + " end";
                }
                + ";";
    }

    private String values(int count, int depth) {
        return Stream.generate(() -> value(depth)).limit(count).collect(Collectors.joining(", "));
    }

    private String value(int depth) {
        return switch (random.nextInt(depth == 0 ? 2 : 7)) {
            case 0 -> pick("x", "y", "KEYS[1]", "KEYS[2]", "KEYS[3]", "ARGV[1]", "ARGV[2]", "ARGV[0]", "ARGV[1.5]");
            case 1 ->
                pick("nil", "true", "false", "0", "-0", "1", "2.5", "-3", "1e300", "'1'", "'a'", "''", "redis.call");
            case 2 -> "not " + value(depth - 1);
            case 3, 4 -> "(" + value(depth - 1) + pick(" == ", " ~= ", " and ", " or ") + value(depth - 1) + ")";
            default -> call(depth - 1);
        };
    }

    private String call(int depth) {
        String key = pick("KEYS[1]", "KEYS[2]");
        return "redis.call(\n"
                + switch (random.nextInt(4)) {
                    case 0 ->
                        pick("'get', ", "'incr', ", "'del', ", "'type', ", "'hgetall', ", "'mget', 'none', ") + key;
                    case 1 -> pick("'set', ", "'setnx', ", "'hset', KEYS[2], ") + key + ", " + value(depth);
                    case 2 -> pick("'get', ", "'exists', ", "'lpop', 'none', 1 or ") + key;
                    default -> pick("'echo', " + value(depth), "'ping'", values(random.nextInt(2), depth));
                }
                + ")";
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
